// The engine's functions, as far as paths are made with them. Any other gives an unknown value.
import { posix } from 'node:path';
import { flattened, itemAt, itemsOf, keysOf, unordered } from './collections.ts';
import {
  anyName,
  asClimbing,
  bounds,
  climbsIn,
  combine,
  isExact,
  listOf,
  madeFrom,
  mapOptions,
  NAME,
  NAMES,
  SOURCE,
  setOf,
  text,
  union,
  type Value,
  wildcard,
} from './value.ts';

/** `cwd` is the absolute path of the root module's folder. */
type Model = (args: Value[], call: { what: string; cwd: string }) => Value;

/** These give a number, a boolean or a hash in hexadecimal. */
const givesName =
  /^(length|can|contains|startswith|endswith|strcontains|alltrue|anytrue|tobool|tonumber|index|min|max|ceil|floor|abs|md5|sha1|sha256|sha512)$/;

/** For a function that is known only for exact text in ASCII. */
const onText =
  (compute: (...texts: string[]) => string | undefined): Model =>
  (args, { what }) =>
    combine(what, args, (texts) => {
      const result = texts.every((it) => /^[ -~]*$/.test(it)) ? compute(...texts) : undefined;
      return result === undefined ? undefined : text(result);
    });

const withoutEndSlash = (path: string) => path.replace(/(?<=.)\/$/s, '');

/** Drops `.` and `..` parts as the engine does, unless a `..` would cancel a part that is not exact. */
function cleaned(path: string): Value | undefined {
  const open = path.search(wildcard);
  if (open >= 0 && path.includes('..', open)) return undefined;
  const clean = withoutEndSlash(posix.normalize(path));
  return path.lastIndexOf(SOURCE) === clean.lastIndexOf(SOURCE) ? text(clean) : undefined;
}

const basename: Model = ([path = []]) =>
  mapOptions(path, (option) => {
    if (option.kind === 'unknown') return asClimbing(union([anyName, text('.'), text('..'), text('/')]), option.climbs);
    if (option.kind !== 'text') return [];
    const name = posix.basename(option.text) || (option.text ? '/' : '.');
    if (name.includes(NAMES) || name.includes(SOURCE)) return anyName;
    return text(name, name === '..' ? option.climbs : undefined);
  });

const dirname: Model = (args, { what }) =>
  combine(what, args, ([path = '']) => {
    const start = path.lastIndexOf('/') + 1;
    return isExact(path.slice(start).replaceAll(NAME, '')) ? cleaned(path.slice(0, start)) : undefined;
  });

const format: Model = (args, { what }) =>
  combine(what, args, ([pattern = '', ...values]) => {
    if (!isExact(pattern) || pattern.replace(/%(%|s|0?\d*d)/g, '').includes('%')) return undefined;
    const filled = pattern.replace(/%(%|s|0?\d*d)/g, (_, verb: string) => {
      if (verb === '%') return verb;
      const value = values.shift() ?? '';
      return verb === 's' ? value : NAME;
    });
    return text(filled);
  });

const join: Model = ([separator = [], list = [], ...more], { what }) =>
  mapOptions(list, (option) =>
    option.kind === 'list' && !more.length
      ? combine(what, [separator, ...option.items], ([between, ...parts]) => text(parts.join(between)))
      : madeFrom(what, [separator, [option], ...more]),
  );

function split(args: Value[], { what }: { what: string }): Value {
  const climbs = climbsIn(args);
  return combine(what, args, ([separator = '', whole = '']) => {
    if (!separator || !isExact(separator + whole)) return undefined;
    const parts = whole.split(separator);
    return parts.length > bounds.parts ? undefined : [{ kind: 'list', items: parts.map((part) => text(part, climbs)) }];
  });
}

function replace(whole: string, old: string, fresh: string): string | undefined {
  const isRegex = /^\/.*\/$/.test(old);
  if (!old || isRegex) return undefined;
  const parts = whole.split(old);
  return parts.length * fresh.length > bounds.textLength ? undefined : parts.join(fresh);
}

const withoutEmpty = (value: Value) => value.filter((option) => option.kind !== 'text' || option.text !== '');
const allItems = (args: Value[]) => unordered(itemsOf(union(args)));
const same: Model = ([value = []]) => value;
const asList: Model = (args) => listOf(allItems(args));
const asSet: Model = (args) => setOf(allItems(args));
const anyItem: Model = ([list = []]) => itemsOf(list);

const models = new Map<string, Model>(
  Object.entries<Model>({
    abspath: (args, { what, cwd }) =>
      combine(what, args, ([path = '']) => cleaned(path[0] === '/' || path[0] === SOURCE ? path : `${cwd}/${path}`)),
    basename,
    coalesce: (args) => withoutEmpty(unordered(union(args))),
    coalescelist: asList,
    compact: (args) => listOf(withoutEmpty(allItems(args))),
    concat: asList,
    dirname,
    distinct: asList,
    element: anyItem,
    flatten: ([list = []]) => listOf(flattened(itemsOf(list))),
    format,
    join,
    keys: ([map = []]) => listOf(keysOf(map)),
    lookup: ([map = [], key = [], fallback = []]) => unordered(union([itemAt(map, key), fallback])),
    lower: onText((it) => it.toLowerCase()),
    // Nothing here relies on a key being absent, so a merged map is as good as any one of its parts.
    merge: union,
    nonsensitive: same,
    one: anyItem,
    // The home folder is as much outside the source as `~` is, but its name is not known.
    pathexpand: (args, { what }) =>
      combine(what, args, ([path = '']) =>
        wildcard.test(path[0] ?? '') ? undefined : text(path.replace(/^~/, `/${NAMES}`)),
      ),
    range: () => listOf(anyName),
    replace: onText(replace),
    reverse: asList,
    sensitive: same,
    setintersection: asSet,
    setsubtract: asSet,
    setunion: asSet,
    slice: ([list = []]) => listOf(itemsOf(list)),
    sort: asList,
    split,
    tolist: asList,
    tomap: ([map = []]) => unordered(map),
    toset: asSet,
    tostring: same,
    trimprefix: onText((whole, start) => (whole.startsWith(start) ? whole.slice(start.length) : whole)),
    trimspace: onText((it) => it.trim()),
    trimsuffix: onText((whole, end) => (whole.endsWith(end) ? whole.slice(0, whole.length - end.length) : whole)),
    try: union,
    upper: onText((it) => it.toUpperCase()),
    values: asList,
  }),
);

const arities = new Map([
  ['replace', 3],
  ['trimprefix', 2],
  ['trimsuffix', 2],
]);

/** Functions to which the number and order of the arguments do not matter. */
const takesAnyNumber = /^(coalesce|coalescelist|concat|merge|setintersection|setunion)$/;

/** With `spread`, the last argument is a list of further ones. */
export function callFunction(name: string, args: Value[], spread: boolean, cwd: string): Value {
  if (givesName.test(name)) return anyName;
  const what = `${name}()`;
  const model = models.get(name);
  const fits = spread ? takesAnyNumber.test(name) : args.length >= (arities.get(name) ?? 1);
  if (!model || !fits) return madeFrom(what, args);
  return model(spread ? args.with(-1, itemsOf(args.at(-1) ?? [])) : args, { what, cwd });
}
