// Collects all that a root variable may be set to. Which source wins does not matter, since every one counts.
import { posix } from 'node:path';
import type { VariableType } from '../../model/inputs/module.ts';
import { parseJson } from '../../support/json.ts';
import { parseContent, syntaxOf, valuesFormat } from '../analyse.ts';
import { isValueFile, readFile, valueFiles } from '../folder.ts';
import { climbs } from '../paths/path-text.ts';
import { leavesFolder } from '../paths/reads.ts';
import { type Parsed, unparsable, valuesOf } from '../syntax/syntax.ts';
import { constantOf, fromJson, type Origin } from './constants.ts';
import { readFiles } from './files.ts';
import { type Run, Unproved } from './run.ts';
import { literal, union, unknown, type Value } from './value.ts';

/** What an object gives its root module, by name. It holds secrets. */
export interface Given {
  /** A string may also be the JSON text of a value. */
  variables: Record<string, unknown>;
  /** The environment variables that the engine reads, `TF_VAR_*` and `TF_CLI_ARGS*`. */
  env: Record<string, string>;
  /** Those that a runner sets to a value which is not known here. */
  unseenEnv?: string[];
  /** Paths in the source. */
  varFiles: string[];
  /** The files from Secrets, in base64, by their path from the module's folder. */
  mapped: { path: string; content: string }[];
  workspace: string;
  /** The engine may run on a server, which has variables of its own. */
  runsRemotely?: boolean;
  /** Some of `varFiles` can be read only by a runner. */
  hasEncrypted?: boolean;
}

export const nothingGiven: Given = { variables: {}, env: {}, varFiles: [], mapped: [], workspace: 'default' };

/** `at` is the file and line of the declaration. */
export interface Declared {
  name: string;
  at: string;
  types: VariableType[];
}

/** Gives one value for each place that sets the variable. */
export type Setter = (variable: Declared) => Value[];

const originOf = ({ name, at }: Declared): Origin => ({
  what: `variable "${name}", whose value cannot be read`,
  climbs: () => `${at} declares variable "${name}", whose value ${leavesFolder}`,
});

const unseen = (name: string, where: string) => unknown(`variable "${name}", which ${where} may set`);

export function rootValues(run: Run, given: Given): Setter {
  const { view } = run.trail;
  if (given.hasEncrypted) return ({ name }) => [unseen(name, 'an encrypted variable file')];
  const mapped = new Map(given.mapped.map(({ path, content }) => [posix.join(run.root, path), content]));
  const setters = [
    fromObject(given),
    fromEnvironment(run, given),
    ...[...valueFiles(view, run.root).map(({ path }) => path), ...given.varFiles].flatMap((path) =>
      fromFile(run, path, mapped),
    ),
    ...given.mapped
      .filter(({ path }) => isValueFile(path))
      .flatMap(({ path }) => fromFile(run, posix.join(run.root, path), mapped)),
    ...Object.entries(given.env)
      .filter(([name]) => name.startsWith('TF_CLI_ARGS'))
      .flatMap(([name, line]) => fromArguments(run, name, line, mapped)),
  ];
  return (variable) => setters.flatMap((setter) => setter(variable));
}

const isText = (type: VariableType) => type === 'primitive' || type === 'untyped';

const fromObject =
  ({ variables, runsRemotely }: Given): Setter =>
  (variable) => {
    const values = Object.hasOwn(variables, variable.name) ? [variables[variable.name]] : [];
    if (typeof values[0] === 'string' && !variable.types.every(isText)) values.push(decoded(values[0]));
    const known = values.map((value) => fromJson(value, originOf(variable)));
    return runsRemotely ? [...known, unseen(variable.name, 'the remote workspace')] : known;
  };

function decoded(json: string): unknown {
  try {
    return parseJson(json);
  } catch {
    return undefined;
  }
}

const fromEnvironment =
  (run: Run, { env, unseenEnv = [] }: Given): Setter =>
  (variable) => {
    const name = `TF_VAR_${variable.name}`;
    const written = env[name];
    const known = written === undefined ? [] : [fromText(run, written, variable)];
    return unseenEnv.includes(name) ? [...known, unseen(variable.name, "the runner's environment")] : known;
  };

/** The engine takes the text as it is, or as an expression, depending on the variable's type. */
function fromText({ parser }: Run, written: string, variable: Declared): Value {
  const origin = originOf(variable);
  return union(
    variable.types.map((type) => {
      if (isText(type)) return fromJson(written, origin);
      const { root, fault } = parseContent(parser, 'values', Buffer.from(`value = (\n${written}\n)`));
      const [expr] = valuesOf(root, 'value');
      if (expr && !fault) return constantOf(expr, origin);
      // The engine may understand it, and escapes may hide a path in it.
      return unknown(origin.what, /\.\.|\\/.test(written) ? origin.climbs(1) : undefined);
    }),
  );
}

function fromFile({ parser, trail }: Run, path: string, mapped: Map<string, string>): Setter[] {
  const format = valuesFormat(path);
  function setter({ root, fault }: Parsed, inSource: boolean): Setter {
    if (inSource && fault?.why === unparsable) trail.unparsable.add(path);
    if (fault) throw new Unproved(`${path}:${fault.line} ${fault.why}`);
    const climbsAt = (line: number) => `${path}:${line} ${leavesFolder}`;
    return (variable) => {
      const origin = inSource ? { ...originOf(variable), climbs: climbsAt } : originOf(variable);
      return valuesOf(root, variable.name).map((expr) => constantOf(expr, origin));
    };
  }
  const secret = mapped.get(path);
  return [
    ...readFile(trail.view, path).map(({ content }) => setter(syntaxOf(parser, format, content), true)),
    ...(secret === undefined ? [] : [setter(parseContent(parser, format, Buffer.from(secret, 'base64')), false)]),
  ];
}

function fromArguments(run: Run, envName: string, line: string, mapped: Map<string, string>): Setter[] {
  const quoted = /'[^']*'|"[^"]*"/g;
  if (line.includes('\\') || /['"`;&|<>()]/.test(line.replace(quoted, '')))
    throw new Unproved(`${envName} has escapes or shell syntax, so its arguments are not known`);
  const words = line.match(/(?:'[^']*'|"[^"]*"|[^ \t\r\n'"])+/g) ?? [];
  const args = words.map((word) => word.replace(quoted, (piece) => piece.slice(1, -1)));
  const setters: Setter[] = [];
  for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
    const [, flag, attached] = /^--?(var|var-file)(?:=(.*))?$/s.exec(arg) ?? [];
    const operand = flag ? (attached ?? args.shift() ?? '') : '';
    if (flag === 'var-file') setters.push(...fromNamedFile(run, envName, operand, mapped));
    else if (flag) setters.push(fromAssignment(run, operand));
    else if (climbs(arg)) throw new Unproved(`${envName} ${leavesFolder}`);
  }
  return setters;
}

function fromAssignment(run: Run, assignment: string): Setter {
  const [, name = '', written = ''] = /^([^=]*)=(.*)$/s.exec(assignment) ?? [];
  return (variable) => (variable.name === name.trim() ? [fromText(run, written, variable)] : []);
}

function fromNamedFile(run: Run, envName: string, written: string, mapped: Map<string, string>): Setter[] {
  readFiles(run, literal(written), `${envName} has -var-file with`);
  const paths = posix.isAbsolute(written) ? [] : [posix.join(run.root, written), posix.join(run.root, '/') + written];
  const setters = [...new Set(paths)].flatMap((path) => fromFile(run, path, mapped));
  return setters.length ? setters : [({ name }) => [unseen(name, `a -var-file in ${envName}`)]];
}
