// Tells whether a real plan stays within its preview: the same addresses, the same actions, and the same values
// wherever the preview knew them. It may leave out a change. What it says names no value.

import { canonicalJson, entryAt, isMarked, isRecord } from '../../support/json.ts';
import { listSome } from '../describe.ts';

/** One change, with the engine's own fields. An `expected` blob holds a list of them. */
export interface ComparedChange {
  address: string;
  /** A deposed object has the address of its resource. */
  deposed?: string;
  movedFrom?: string;
  actions: string[];
  importing?: unknown;
  before?: unknown;
  after?: unknown;
  unknown?: unknown;
}

const isEqual = (a: unknown, b: unknown) => canonicalJson(a ?? null) === canonicalJson(b ?? null);

/** The engine leaves an unknown attribute out of its value, and a known one out of its mask. */
const keysIn = (...values: unknown[]): string[] => [
  ...new Set(values.flatMap((value) => (isRecord(value) ? Object.keys(value) : []))),
];

type After = Pick<ComparedChange, 'after' | 'unknown'>;

const partOf = ({ after, unknown }: After, key: string | number): After => ({
  after: entryAt(after, key),
  unknown: unknown === true || entryAt(unknown, key),
});

function isWithin(real: After, shown: After): boolean {
  if (shown.unknown === true) return true;
  if (!isMarked(shown.unknown)) return !isMarked(real.unknown) && isEqual(real.after, shown.after);
  const partIsWithin = (key: string | number) => isWithin(partOf(real, key), partOf(shown, key));
  if (Array.isArray(shown.after))
    return (
      Array.isArray(real.after) &&
      real.after.length === shown.after.length &&
      [...shown.after.keys()].every(partIsWithin)
    );
  if (!isRecord(real.after)) return false;
  const keys = (side: After) =>
    keysIn(side.after, side.unknown).filter(
      (key) => entryAt(side.after, key) !== undefined || entryAt(side.unknown, key),
    );
  return isEqual(keys(real).sort(), keys(shown).sort()) && keys(shown).every(partIsWithin);
}

/** Only a resource's own attributes are named. Further in, and in an output, a name may be a secret key of a map. */
function naming(address: string, what: string, attributes: string[]): string {
  const named = address.startsWith('output.') ? [] : attributes;
  return `${address} has another ${what} value${named.length ? ` of ${listSome(named, 5)}` : ''}`;
}

function differencesOf(real: ComparedChange, shown: ComparedChange | undefined): string[] {
  const { address } = real;
  const actionsIn = ({ actions }: ComparedChange) => actions.join(' and ');
  if (!shown) return [`${address} (${actionsIn(real)}) was not in the preview`];
  if (!isEqual(real.actions, shown.actions)) return [`${address} is now ${actionsIn(real)}, not ${actionsIn(shown)}`];
  if (real.movedFrom !== shown.movedFrom || !isEqual(real.importing, shown.importing))
    return [`${address} is moved or imported from elsewhere`];
  const keys = keysIn(real.before, shown.before, real.after, shown.after, real.unknown);
  const current = keys.filter((key) => !isEqual(entryAt(real.before, key), entryAt(shown.before, key)));
  const planned = keys.filter((key) => !isWithin(partOf(real, key), partOf(shown, key)));
  return [
    ...(isEqual(real.before, shown.before) ? [] : [naming(address, 'current', current)]),
    ...(isWithin(real, shown) ? [] : [naming(address, 'planned', planned)]),
  ];
}

export function beyondPreview(real: ComparedChange[], shown: ComparedChange[]): string[] {
  const keyOf = ({ address, deposed = '' }: ComparedChange) => `${deposed} ${address}`;
  const expected = new Map(shown.map((change) => [keyOf(change), change]));
  return real.flatMap((change) => differencesOf(change, expected.get(keyOf(change))));
}
