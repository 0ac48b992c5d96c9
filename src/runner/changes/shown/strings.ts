// Says how two strings differ. All that is shown comes from their masked forms.
import type { Masks } from '../../../masking/masks.ts';
import type { AttributeChange, AttributeNote } from '../../../model/changes.ts';
import { layOutJson } from '../../../plan/json-layout.ts';
import type { Align } from './align.ts';
import { type Line, lineDiff } from './line-diff.ts';

type Pair<T> = [before: T, after: T];

const both = <T, U>([before, after]: Pair<T>, make: (side: T) => U): Pair<U> => [make(before), make(after)];
const areEqual = <T>([before, after]: Pair<T>) => before === after;

/** A single line up to this length is compared at a glance. */
const shortLength = 60;

/** Longer JSON is compared as text. */
const longestJson = 4 * 2 ** 20;

function jsonLines(texts: Pair<string>): Pair<Line[]> | undefined {
  const [before, after] = both(texts, (text) => (text.length > longestJson ? undefined : layOutJson(text, 'sorted')));
  return before && after && [before, after];
}

const areSameLines = (lines: Pair<Line[]>) => areEqual(both(lines, (side) => side.map(({ text }) => text).join('\n')));

function textLines(texts: Pair<string>): Pair<Line[]> {
  const end = texts.every((text) => text.endsWith('\n')) ? -1 : undefined;
  return both(texts, (whole) =>
    whole
      .slice(0, end)
      .split('\n')
      .map((text) => ({ text })),
  );
}

function whitespaceNote(texts: Pair<string>): AttributeNote | undefined {
  if (areEqual(both(texts, (text) => text.replaceAll('\r\n', '\n')))) return 'only-line-endings';
  const spaced = (text: string) => text.trim().replace(/\s+/g, ' ');
  return areEqual(both(texts, spaced)) ? 'only-whitespace' : undefined;
}

/** Whether a secret has taken the place of another, which the masked forms do not show. */
function swapsSecret(texts: Pair<string>, { find }: Masks): boolean {
  const [before, after] = both(texts, (text) => find(text).map((span) => text.slice(...span)));
  if (before.length === after.length) return before.some((secret, index) => secret !== after[index]);
  const [old, fresh] = [new Set(before), new Set(after)];
  return before.some((secret) => !fresh.has(secret)) && after.some((secret) => !old.has(secret));
}

/** `texts` differ, and `masked` are the same two with their secrets masked. */
export function compareStrings(
  texts: Pair<string>,
  masked: Pair<string>,
  { masks, align, size }: { masks: Masks; align: Align; size: number },
): Pick<AttributeChange, 'diff' | 'notes'> {
  if (areEqual(masked)) return { notes: ['only-masked'] };
  const hasSecrets = masked[0] !== texts[0] && masked[1] !== texts[1];
  const json = jsonLines(masked);
  if (json && areSameLines(json)) {
    const unmasked = hasSecrets ? jsonLines(texts) : json;
    const note = unmasked && areSameLines(unmasked) ? 'only-json-layout' : 'also-masked';
    return { diff: lineDiff(...textLines(masked), align, size), notes: [note] };
  }
  const note = hasSecrets && swapsSecret(texts, masks) ? 'also-masked' : json ? undefined : whitespaceNote(texts);
  const needsDiff = json || masked.some((text) => text.length > shortLength || text.includes('\n'));
  return { diff: needsDiff ? lineDiff(...(json ?? textLines(masked)), align, size) : undefined, notes: note && [note] };
}
