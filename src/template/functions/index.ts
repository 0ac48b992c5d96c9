import { raise } from '../fault.ts';
import { spend, spendOnText } from '../limits.ts';
import type { Value } from '../value.ts';
import { builtIns } from './built-ins.ts';
import { defaults } from './defaults.ts';
import { dicts } from './dicts.ts';
import { encodings } from './encodings.ts';
import { lists } from './lists.ts';
import { maths } from './maths.ts';
import { regexes } from './regexes.ts';
import { strings } from './strings.ts';

const tables = [builtIns, defaults, strings, encodings, lists, dicts, maths, regexes];
const fixed = new Map(tables.flatMap((table) => Object.entries(table.fixed)));
const functions = new Map([...fixed, ...tables.flatMap((table) => Object.entries(table.variadic ?? {}))]);

/** These only look at one part of a list or map, so its size costs nothing. */
const lookups = new Set('index len get hasKey set unset dig first last default empty not and or'.split(' '));
const unstable = /^(now|ago|rand[A-Z]\w*|shuffle|uuidv4|env|expandenv|getHostByName|gen[A-Z]\w*|bcrypt|htpasswd)$/;
const mostArguments = 10_000;

export const functionNames = [...functions.keys()];

/** Sprig has a twin such as `mustToJson` that reports an error where the plain one panics. Here both report it. */
function plainName(name: string): string {
  return name.replace(/^must([A-Z])/, (_, initial: string) => initial.toLowerCase());
}

/** The name under which a function is known. */
export function checkFunction(name: string): string {
  const known = [name, plainName(name)].find((candidate) => functions.has(candidate));
  if (known) return known;
  const why = unstable.test(name) ? ', because its result depends on time, chance or the environment' : '';
  return raise(`the function "${name}" is not supported${why}`);
}

export function callFunction(name: string, args: Value[]): Value {
  const apply = functions.get(name) ?? raise('it is not supported');
  if (args.length > mostArguments) raise(`there are more than ${mostArguments} arguments`);
  if (fixed.has(name) ? args.length !== apply.length : args.length < apply.length) {
    raise(`got ${args.length} arguments, but takes ${fixed.has(name) ? '' : 'at least '}${apply.length}`);
  }
  const spendOn = (value: Value) => {
    spend();
    if (typeof value === 'string') spendOnText(value);
    else if (lookups.has(name)) return;
    else if (Array.isArray(value)) spend(value.length / 8);
    else if (value instanceof Map) spend(value.size / 2);
  };
  args.forEach(spendOn);
  const result = apply(...args);
  spendOn(result);
  return result;
}
