// Evaluates an expression, and adds the files that it reads to the footprint. Every part is evaluated, and no condition
// is decided, so no call of a file function is passed over.
import { syntaxOf } from '../analyse.ts';
import { climbs, functionName, pathText } from '../paths/path-text.ts';
import { cutsPath, hiddenReads, leavesFolder, readKind } from '../paths/reads.ts';
import { type Expr, nameOf } from '../syntax/syntax.ts';
import { fieldAt, itemAt, itemsOf, keysOf, unordered } from './collections.ts';
import { scalarOf } from './constants.ts';
import { readFiles, readFileset, readTemplates } from './files.ts';
import { callFunction } from './functions.ts';
import { type Scope, Unproved, withNames } from './run.ts';
import {
  anyName,
  asClimbing,
  bag,
  bounds,
  climbsIn,
  combine,
  listOf,
  literal,
  madeFrom,
  record,
  text,
  union,
  unknown,
  type Value,
} from './value.ts';

type Of<Kind> = Expr & { kind: Kind };

const at = (scope: Scope, { line }: { line: number }, words: string) => `${scope.file}:${line} ${words}`;

export function evaluate(expr: Expr, scope: Scope): Value {
  const { run } = scope;
  if (run.steps > bounds.steps) throw new Unproved(at(scope, expr, 'is in a module that is too large to evaluate'));
  if (++run.depth > bounds.depth) throw new Unproved(at(scope, expr, 'ends too long a chain of references'));
  const value = valueOfKind(expr, scope);
  run.depth -= 1;
  run.steps += 1 + value.length;
  return value;
}

const evaluateAll = (exprs: Expr[], scope: Scope) => exprs.map((expr) => evaluate(expr, scope));

function valueOfKind(expr: Expr, scope: Scope): Value {
  switch (expr.kind) {
    case 'template':
      return template(expr, scope);
    case 'reference':
      return reference(expr, scope);
    case 'call':
      return call(expr, scope);
    case 'object':
      return object(expr, scope);
    case 'tuple':
      return [{ kind: 'list', items: evaluateAll(expr.items, scope) }];
    case 'other':
      return scalarOf(expr) ?? construct(expr, scope);
  }
}

function reference(expr: Of<'reference'>, scope: Scope): Value {
  const names = expr.name.split('.').map((name) => name.trim());
  if (/[#/]/.test(expr.name)) throw new Unproved(at(scope, expr, 'has a comment inside a reference'));
  const bound = scope.names.get(names[0] ?? '');
  return bound ? fieldAt(bound, names.slice(1)) : scope.lookUp(names);
}

function template(expr: Of<'template'>, scope: Scope): Value {
  const scopes = [scope];
  const parts = expr.parts.flatMap((part): Value[] => {
    const inner = scopes.at(-1) ?? scope;
    if (typeof part === 'string') return part ? [literal(part)] : [];
    if (part.kind === 'other' && part.form === 'template_for_start') {
      scopes.push(loopScope(part, inner));
      return [unknown('a template directive')];
    }
    if (part.kind === 'other' && part.form === 'template_for_end') scopes.pop();
    return [evaluate(part, inner)];
  });
  // `\..*` is a regular expression.
  const written = pathText(expr, scope.hasAnchors).replace(/\\\.\.[*+]/g, '*');
  const climbing = climbs(written) ? at(scope, expr, leavesFolder) : undefined;
  if (expr.form === 'inexact') return asClimbing(madeFrom('a heredoc', parts), climbing);
  // A lone interpolation gives its value as it is, even a collection.
  const lone = parts.length === 1 ? parts[0] : undefined;
  return asClimbing(lone ?? combine('a template', parts, (texts) => text(texts.join(''))), climbing);
}

/** `intro` holds one or two names, and then the collection. */
function loopScope(intro: Expr, scope: Scope): Scope {
  const children = intro.kind === 'other' ? intro.children : [];
  const [source, item, key, ...more] = children.toReversed();
  if (!source || !item || more.length) throw new Unproved(at(scope, intro, 'has a loop that is not understood'));
  const collection = evaluate(source, scope);
  const names: [string, Value][] = key ? [[nameOf(key) ?? '', keysOf(collection)]] : [];
  return withNames(scope, [...names, [nameOf(item) ?? '', itemsOf(collection)]]);
}

function object({ entries }: Of<'object'>, scope: Scope): Value {
  const fields = new Map<string, Value>();
  const computed: Value[] = [];
  for (const { key, value } of entries) {
    const isBare = key.kind === 'reference' && !key.form && !key.name.includes('.');
    const keys = isBare ? literal(key.name) : evaluate(key, scope);
    const items = evaluate(value, scope);
    const name = isBare || key.kind === 'template' ? nameOf(key)?.normalize() : undefined;
    // A key that is a path has to stay marked as one, and `null` is a name here.
    if (name === undefined || climbsIn([keys])) computed.push(bag(keys.length ? keys : anyName, items));
    else fields.set(name, union([fields.get(name) ?? [], items]));
  }
  return union([record([...fields].map(([name, value]) => [name, () => value])), ...computed]);
}

function construct(expr: Of<'other'>, scope: Scope): Value {
  const [first, ...rest] = expr.children;
  if (!first) return unknown('a template directive');
  switch (expr.form) {
    case 'conditional':
      return unordered(union(branchesOf(expr, scope)));
    case 'expression':
      return rest.reduce((value, step) => traverse(value, step, scope), evaluate(first, scope));
    case 'for_tuple_expr':
      return listOf(evaluateAll(rest, loopScope(first, scope))[0] ?? []);
    case 'for_object_expr':
    case 'for_groups_expr': {
      const [keys = [], items = []] = evaluateAll(rest, loopScope(first, scope));
      return bag(keys, expr.form === 'for_groups_expr' ? listOf(items) : items);
    }
    case 'binary_operation':
    case 'unary_operation':
      evaluateAll(expr.children, scope);
      return anyName;
    case 'get_attr':
      return unknown('a splat');
    default:
      return madeFrom(
        expr.form?.includes('splat') ? 'a splat' : 'a template directive',
        evaluateAll(expr.children, scope),
      );
  }
}

/** The grammar reads `a ? b : c ? d : e` as `(a ? b : c) ? d : e`, so `b` is a result too. */
function branchesOf(expr: Of<'other'>, scope: Scope): Value[] {
  const conditionals = [expr];
  for (const {
    children: [test],
  } of conditionals) {
    if (test?.kind === 'other' && test.form === 'conditional') conditionals.push(test);
    else if (test) evaluate(test, scope);
  }
  return conditionals.flatMap((conditional) => {
    const branches = evaluateAll(conditional.children.slice(1), scope);
    return conditional === expr ? branches : branches.slice(0, 1);
  });
}

function traverse(value: Value, step: Expr, scope: Scope): Value {
  const [inner] = step.kind === 'other' ? step.children : [];
  if (step.kind === 'other' && step.form === 'get_attr') return fieldAt(value, [nameOf(inner) ?? '']);
  if (inner?.kind === 'other' && inner.form === 'legacy_index') return itemsOf(value);
  if (inner?.kind === 'other' && inner.form === 'new_index')
    return itemAt(value, union(evaluateAll(inner.children, scope)));
  return madeFrom('a splat', [value, evaluate(step, scope)]);
}

function call(expr: Of<'call'>, scope: Scope): Value {
  const name = functionName(expr.name);
  const hidden = hiddenReads(name);
  if (hidden) throw new Unproved(at(scope, expr, hidden));
  const args = evaluateAll(expr.args, scope);
  const isSpread = expr.form === 'spread';
  if (readKind(name)) {
    const site = at(scope, expr, `calls ${name}() with`);
    if (isSpread) throw new Unproved(`${site} a list of arguments`);
    return read(name, args, site, scope);
  }
  const value = callFunction(name, args, isSpread, scope.run.cwd);
  const cuts = cutsPath(expr, scope.hasAnchors);
  if (!cuts) return value;
  // The parts of a list, as `split` gives, may each be such a path.
  const isFlat = value.every(({ kind }) => kind === 'text' || kind === 'unknown');
  return asClimbing(isFlat ? value : madeFrom(`${name}()`, [value]), at(scope, expr, cuts));
}

function read(name: string, [path = [], second = []]: Value[], site: string, { run }: Scope): Value {
  if (name === 'fileset') return readFileset(run, path, second, site);
  if (name !== 'templatefile') {
    readFiles(run, path, site);
    return /^file(exists|md5|sha\d+)$/.test(name) ? anyName : unknown("a file's content");
  }
  const results = readTemplates(run, path, site).map((file) => {
    const { root, fault } = syntaxOf(run.parser, 'template', run.trail.view.read(file));
    const scope: Scope = { run, file, hasAnchors: false, names: new Map(), lookUp: (names) => fieldAt(second, names) };
    if (fault) throw new Unproved(at(scope, fault, fault.why));
    return evaluate(root, scope);
  });
  // A template from outside the source may repeat any of its variables.
  return unknown("a file's content", climbsIn(results.length ? results : [second]));
}
