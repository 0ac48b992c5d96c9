// The attributes that differ in one change of a plan's JSON.
import { canonicalJson, entryAt, isMarked, isRecord, keysOf } from '../../support/json.ts';

export interface Change {
  actions: string[];
  before?: unknown;
  after?: unknown;
  after_unknown?: unknown;
  before_sensitive?: unknown;
  after_sensitive?: unknown;
  replace_paths?: unknown[][];
  importing?: { id?: string; identity?: unknown };
}

export interface Difference {
  path: (string | number)[];
  before?: unknown;
  after?: unknown;
  unknown: boolean;
  forces: boolean;
}

/** Below this depth a value is compared whole. */
export const deepest = 20;

export const isStructure = (value: unknown) => Array.isArray(value) || isRecord(value);

export const forcesReplacement = ({ replace_paths = [] }: Change, path: Difference['path']): boolean =>
  replace_paths.some((forcing) => forcing.every((key, index) => index >= path.length || key === path[index]));

/** Lists are compared index by index, as the paths in `ignoreDrift` name their elements. */
export function differencesIn(change: Change): Difference[] {
  const found: Difference[] = [];

  function compare(path: Difference['path'], ...values: unknown[]): void {
    const [before, after, unknown, wasSensitive, isSensitive] = values;
    if (!isMarked(unknown) && canonicalJson(before ?? null) === canonicalJson(after ?? null)) return;
    const keys = [...new Set([before, after, unknown].flatMap(keysOf))];
    const scalar = [before, after].some((value) => value !== undefined && value !== null && !isStructure(value));
    const whole =
      [unknown, wasSensitive, isSensitive].includes(true) || scalar || !keys.length || path.length >= deepest;
    if (!whole) {
      for (const key of keys) compare([...path, key], ...values.map((value) => entryAt(value, key)));
      return;
    }
    found.push({
      path,
      before: before ?? undefined,
      after: after ?? undefined,
      unknown: isMarked(unknown),
      forces: forcesReplacement(change, path),
    });
  }
  compare([], change.before, change.after, change.after_unknown, change.before_sensitive, change.after_sensitive);
  return found;
}

export const formatAttribute = (path: Difference['path']): string =>
  path
    .map((key, index) =>
      typeof key === 'string' && /^[A-Za-z_][\w-]*$/.test(key)
        ? `${index ? '.' : ''}${key}`
        : `[${JSON.stringify(key)}]`,
    )
    .join('');
