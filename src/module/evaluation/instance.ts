// What the references in one call of a module stand for. All instances that `count` or `for_each` makes share it.
import { posix } from 'node:path';
import { localSourceOf, typeOf } from '../declarations.ts';
import { leavesFolder } from '../paths/reads.ts';
import { resolve } from '../symlinks.ts';
import { argument, type Declaration, type Declarations, declarationsIn, type Located, placeOf } from './blocks.ts';
import { fieldAt, itemsOf, keysOf } from './collections.ts';
import { constantOf, type Origin } from './constants.ts';
import { evaluate } from './evaluate.ts';
import type { Setter } from './given.ts';
import { pathArgumentsOf } from './path-arguments.ts';
import { type Run, type Scope, Unproved } from './run.ts';
import { convert } from './types.ts';
import { anyName, bag, literal, once, record, text, union, unknown, type Value } from './value.ts';

export interface Instance {
  declarations: Declarations;
  /** The scope of a block's arguments in one file. */
  scopeOf(declaration: Declaration, file: string): Scope;
  /** What a reference to the block gives. */
  valueOf(declaration: Declaration): Value;
  /** The local modules that a `module` block may call. */
  called(declaration: Declaration): Instance[];
}

export interface Call {
  folder: string;
  /** `path.module`, as the engine writes it. It is not known once a symlink has been passed. */
  written?: string;
  inputs: Setter;
  /** The folders of the modules above. */
  callers: string[];
}

export const eachOf = (collection: () => Value): Value =>
  record([
    ['key', once(() => keysOf(collection()))],
    ['value', once(() => itemsOf(collection()))],
  ]);

/** Computes once for each block. The engine refuses a block that needs itself. */
function perBlock<T>(compute: (declaration: Declaration) => T): (declaration: Declaration) => T {
  const results = new Map<Declaration, { result: T } | 'pending'>();
  return (declaration) => {
    const known = results.get(declaration);
    if (known === 'pending') throw new Unproved(`${placeOf(declaration)} has a value that may depend on itself`);
    if (known) return known.result;
    results.set(declaration, 'pending');
    const result = compute(declaration);
    results.set(declaration, { result });
    return result;
  };
}

export function instantiate(run: Run, call: Call, cache: Map<string, Declarations> = new Map()): Instance {
  const declarations = cache.get(call.folder) ?? declarationsIn(run, call.folder);
  cache.set(call.folder, declarations);
  run.steps += declarations.size;

  const valuesAt = (declaration: Declaration, places: Located[]) =>
    places.map(({ file, expr }) => evaluate(expr, scopeOf(declaration, file)));
  const argumentValue = (declaration: Declaration, name: string) =>
    union(valuesAt(declaration, argument(declaration, name)));
  const looped = perBlock((declaration) => argumentValue(declaration, 'for_each'));

  const namesOf = perBlock((declaration) => {
    const names = new Map<string, Value>();
    if (declaration.type === 'locals') return names;
    if (argument(declaration, 'for_each').length)
      names.set(
        'each',
        eachOf(() => looped(declaration)),
      );
    if (declaration.type === 'resource') names.set('self', resource(declaration));
    return names;
  });

  function scopeOf(declaration: Declaration, file: string): Scope {
    return { run, file, hasAnchors: true, names: namesOf(declaration), lookUp };
  }

  function lookUp(reference: string[]): Value {
    const builtIn = builtInValue(run, call, reference.join('.'));
    if (builtIn) return builtIn;
    const { address, rest } = addressOf(reference);
    const declaration = declarations.get(address);
    return declaration ? fieldAt(blockValue(declaration), rest) : unknown(reference.join('.'));
  }

  const blockValue = perBlock((declaration): Value => {
    const { type, bodies } = declaration;
    if (type === 'locals') return union(valuesAt(declaration, bodies));
    if (type === 'output') return argumentValue(declaration, 'value');
    if (type === 'variable') return variable(declaration, call.inputs);
    const one = type === 'module' ? outputs(declaration) : resource(declaration);
    if (!argument(declaration, 'for_each').length && !argument(declaration, 'count').length) return one;
    const keys = argument(declaration, 'for_each').length ? keysOf(looped(declaration)) : [];
    const many = bag(argument(declaration, 'count').length ? union([keys, anyName]) : keys, one);
    return bodies.length > 1 ? union([one, many]) : many;
  });

  /** Only a known path argument can hand a path on: in any other, one that leaves its folder ends the proof. */
  function resource(declaration: Declaration): Value {
    const { type, labels } = declaration;
    const address = (type === 'resource' ? labels : [type, ...labels]).join('.');
    const names = [...pathArgumentsOf(labels[0] ?? '').keys()].filter((name) => argument(declaration, name).length);
    return record(
      names.map((name) => [name, once(() => argumentValue(declaration, name))]),
      unknown(address),
    );
  }

  function outputs(declaration: Declaration): Value {
    const local = called(declaration).map((child) =>
      record(
        [...child.declarations.values()]
          .filter(({ type }) => type === 'output')
          .map((output) => [output.labels[0] ?? '', () => child.valueOf(output)]),
      ),
    );
    const isRemote = !local.length || !argument(declaration, 'source').every(({ expr }) => localSourceOf(expr));
    return union(isRemote ? [...local, unknown(`module.${declaration.labels[0]}`)] : local);
  }

  const called = perBlock((declaration) =>
    argument(declaration, 'source').flatMap((place): Instance[] => {
      const source = localSourceOf(place.expr);
      const target = source === undefined ? undefined : resolve(run.trail.view, posix.join(call.folder, source));
      if (source === undefined || target?.ends !== 'inside') return [];
      const callers = [...call.callers, call.folder];
      if (callers.includes(target.path)) throw new Unproved(`${placeOf(declaration)} calls a module that calls itself`);
      const isPlain = call.written !== undefined && !target.links.length;
      const written = isPlain ? posix.join(call.written ?? '', source).replace(/\/$/, '') : undefined;
      const inputs: Setter = ({ name }) => valuesAt(declaration, argument(declaration, name));
      return [instantiate(run, { folder: target.path, written, inputs, callers }, cache)];
    }),
  );

  return { declarations, scopeOf, valueOf: blockValue, called };
}

function builtInValue({ cwd, workspace }: Run, { written }: Call, name: string): Value | undefined {
  switch (name) {
    case 'path.module':
      return written === undefined ? unknown('the path of a module behind a symlink') : literal(written);
    case 'path.root':
      return text('.');
    case 'path.cwd':
      return text(cwd);
    case 'terraform.workspace':
    case 'tofu.workspace':
      return workspace;
    case 'count.index':
      return anyName;
    default:
      return undefined;
  }
}

const blockTypes = new Map([
  ['var', 'variable'],
  ['local', 'locals'],
  ['module', 'module'],
]);

/** The block that a reference names, and the attributes after that. */
function addressOf(reference: string[]): { address: string; rest: string[] } {
  const [head = '', name, ...rest] = reference;
  const type = blockTypes.get(head);
  if (type) return { address: `${type}.${name}`, rest };
  const full = /^(data|ephemeral|resource)$/.test(head) ? reference : ['resource', ...reference];
  return { address: full.slice(0, 3).join('.'), rest: full.slice(3) };
}

/** The default always counts, since it also stands in for a null. */
function variable(declaration: Declaration, inputs: Setter): Value {
  const name = declaration.labels[0] ?? '';
  const originIn = (file: string): Origin => ({
    what: `variable "${name}", whose type or default cannot be read`,
    climbs: (line) => `${file}:${line} ${leavesFolder}`,
  });
  const types = argument(declaration, 'type');
  const mayBeUntyped = types.length < declaration.bodies.length;
  const classes = [...types.map(({ expr }) => typeOf(expr)), ...(mayBeUntyped ? [typeOf(undefined)] : [])];
  const values = [
    ...inputs({ name, at: placeOf(declaration), types: classes }),
    ...argument(declaration, 'default').map(({ file, expr }) => constantOf(expr, originIn(file))),
  ];
  const value = values.length ? union(values) : unknown(`variable "${name}", which has no value`);
  return union([...types.map(({ file, expr }) => convert(value, expr, originIn(file))), mayBeUntyped ? value : []]);
}
