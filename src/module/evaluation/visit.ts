// Evaluates every block of a module and of those that it calls, and checks where paths end up.

import { localSourceOf } from '../declarations.ts';
import { isProse } from '../paths/reads.ts';
import { blocksOf, type Expr, entriesOf, nameOf, valuesOf } from '../syntax/syntax.ts';
import { argument, type Declaration, placeOf } from './blocks.ts';
import { evaluate } from './evaluate.ts';
import { readFiles, readFolders } from './files.ts';
import { eachOf, type Instance } from './instance.ts';
import { pathArgumentsOf } from './path-arguments.ts';
import { type Scope, Unproved, withNames } from './run.ts';
import { climbsIn, union } from './value.ts';

/** The engine keeps these to itself, so no provider opens a path in them. */
const metaArguments = new Set(['count', 'for_each', 'depends_on', 'lifecycle']);

export function visitModule(instance: Instance): void {
  for (const declaration of instance.declarations.values()) {
    try {
      visitDeclaration(instance, declaration);
    } catch (error) {
      // Values that are built on each other can nest deeper than the stack allows.
      if (error instanceof RangeError) throw new Unproved(`${placeOf(declaration)} has a value that nests too deep`);
      throw error;
    }
  }
}

function visitDeclaration(instance: Instance, declaration: Declaration): void {
  const { type, bodies } = declaration;
  // It holds only addresses.
  if (type === 'moved') return;
  if (type === 'locals') instance.valueOf(declaration);
  else for (const { file, expr } of bodies) visitBlock(declaration, expr, instance.scopeOf(declaration, file));
  if (type === 'module') instance.called(declaration).forEach(visitModule);
}

function visitBlock(declaration: Declaration, body: Expr, scope: Scope): void {
  const { type, labels } = declaration;
  const uses = pathArgumentsOf(labels.length === 2 ? (labels[0] ?? '') : '');
  // What these hold is checked where it is used.
  const handsOn =
    type === 'variable' ||
    type === 'output' ||
    (type === 'module' && argument(declaration, 'source').every(({ expr }) => localSourceOf(expr)));
  for (const entry of entriesOf(body)) {
    const { key, value } = entry;
    const name = nameOf(key) ?? '';
    const use = uses.get(name);
    if (type === 'variable' && name !== 'validation') continue;
    if (handsOn || metaArguments.has(name) || use === 'written') evaluate(value, scope);
    else if (!use) visitArgument(entry, scope);
    else {
      const site = `${scope.file}:${value.line} sets ${name} of ${labels[0]} to`;
      (use === 'folder' ? readFolders : readFiles)(scope.run, evaluate(value, scope), site);
    }
  }
}

/** Nothing tells what a provider or a remote module does with a path, so none may leave its folder. */
function check(expr: Expr, scope: Scope): void {
  const climbs = climbsIn([evaluate(expr, scope)]);
  if (climbs) throw new Unproved(climbs);
}

function visitArgument({ key, value }: { key: Expr; value: Expr }, scope: Scope): void {
  const name = nameOf(key) ?? '';
  if (key.kind !== 'reference' || key.form) check(key, scope);
  if (isProse(name, value)) evaluate(value, scope);
  else if (name === 'dynamic' && isDynamic({ key, value })) visitDynamic({ key, value }, scope);
  else visitNested(value, scope);
}

/** A nested block looks like an object. */
function visitNested(expr: Expr, scope: Scope): void {
  if (expr.kind === 'object') for (const entry of expr.entries) visitArgument(entry, scope);
  else if (expr.kind === 'tuple') for (const item of expr.items) visitNested(item, scope);
  else check(expr, scope);
}

const dynamicBlocks = (entry: { key: Expr; value: Expr }) =>
  blocksOf({ kind: 'object', entries: [entry], line: entry.key.line }, 'dynamic', 1);

/** An object may have a key of that name too. */
function isDynamic(entry: { key: Expr; value: Expr }): boolean {
  const blocks = dynamicBlocks(entry);
  return (
    blocks.length > 0 &&
    blocks.every(({ body }) => valuesOf(body, 'content').length && valuesOf(body, 'for_each').length)
  );
}

function visitDynamic(entry: { key: Expr; value: Expr }, scope: Scope): void {
  for (const { labels, body } of dynamicBlocks(entry)) {
    const collection = union(valuesOf(body, 'for_each').map((expr) => evaluate(expr, scope)));
    const iterator = nameOf(valuesOf(body, 'iterator')[0]) ?? labels[0] ?? '';
    const inner = withNames(scope, [[iterator, eachOf(() => collection)]]);
    for (const part of entriesOf(body)) {
      if (!/^(for_each|iterator)$/.test(nameOf(part.key) ?? '')) visitArgument(part, inner);
    }
  }
}
