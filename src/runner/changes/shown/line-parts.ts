// Marks the words that differ between two lines, and shortens what is long around them.
import type { LinePart } from '../../../model/changes.ts';
import { type Align, commonEnds } from './align.ts';

/** In characters. */
const limits = { context: 60, unshortened: 200, words: 200_000 };

/** Long runs of letters are split, or a change in an encoded value would mark all of it. */
const words = /[\p{L}\p{N}]{1,32}|./gsu;
const isInWord = (character: string) => /[\p{L}\p{N}\ud800-\udfff]/u.test(character);

/** The place itself, or the one before it if that is inside a surrogate pair. */
export const cutPoint = (text: string, at: number): number => (/[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at);

/** Unchanged text keeps only the ends that are beside a change, and the start of the line. */
export function unchangedParts(text: string, endsLine: boolean): LinePart[] {
  if (text.length <= limits.unshortened) return text ? [{ text }] : [];
  const from = cutPoint(text, limits.context);
  const to = endsLine ? text.length : cutPoint(text, text.length - limits.context);
  return [{ text: text.slice(0, from) }, { omitted: to - from }, ...(endsLine ? [] : [{ text: text.slice(to) }])];
}

/** The common start and end of two lines, up to where a word begins or ends. */
function commonWords(before: string, after: string): [number, number] {
  const [first, last] = commonEnds(before, after);
  let [start, end] = [first, last];
  const splits = (text: string, at: number) => isInWord(text.charAt(at - 1)) && isInWord(text.charAt(at));
  while (first - start < 32 && [before, after].some((text) => splits(text, start))) start -= 1;
  while (last - end < 32 && [before, after].some((text) => splits(text, text.length - end))) end -= 1;
  const endAt = before.length - end;
  return [cutPoint(before, start), cutPoint(before, endAt) === endAt ? end : end - 1];
}

interface Piece {
  same: boolean;
  texts: [before: string, after: string];
}

function piecesOf(before: string, after: string, align: Align): Piece[] {
  const [start, end] = commonWords(before, after);
  const middles: Piece['texts'] = [before.slice(start, before.length - end), after.slice(start, after.length - end)];
  const split = (text: string) => (text.length > limits.words ? [text] : (text.match(words) ?? []));
  const [old, fresh] = [split(middles[0]), split(middles[1])];
  const inner = align(old, fresh).map(
    (stretch): Piece => ({
      same: stretch.same,
      texts: [old.slice(...stretch.before).join(''), fresh.slice(...stretch.after).join('')],
    }),
  );
  const common = (text: string): Piece => ({ same: true, texts: [text, text] });
  const pieces: Piece[] = [];
  for (const piece of [common(before.slice(0, start)), ...inner, common(before.slice(before.length - end))]) {
    const last = pieces.at(-1);
    if (last?.same === piece.same) last.texts = [last.texts[0] + piece.texts[0], last.texts[1] + piece.texts[1]];
    else if (piece.texts.some(Boolean)) pieces.push(piece);
  }
  return pieces;
}

/** Nothing, if the lines have so little in common that marks would not help. */
export function markedParts(before: string, after: string, align: Align): [LinePart[], LinePart[]] | undefined {
  const pieces = piecesOf(before, after, align);
  const common = pieces.reduce((sum, { same, texts }) => sum + (same ? texts[0].trim().length : 0), 0);
  const [start] = commonEnds(before.trimStart(), after.trimStart());
  if (Math.max(common, start) < Math.min(before.trim().length, after.trim().length) / 4) return undefined;
  const partsOf = (side: 0 | 1) =>
    pieces.flatMap(({ same, texts: { [side]: text } }, index): LinePart[] =>
      same ? unchangedParts(text, index === pieces.length - 1) : text ? [{ text, changed: true }] : [],
    );
  return [partsOf(0), partsOf(1)];
}
