// The lines that differ between two texts, with a few unchanged ones around them, in bounded size.
import { formatAttribute } from '../../../engine/formats/attributes.ts';
import type { DiffLine, LineKind, LinePart } from '../../../model/changes.ts';
import type { JsonLine } from '../../../plan/json-layout.ts';
import type { Align, Stretch } from './align.ts';
import { cutPoint, markedParts, unchangedParts } from './line-parts.ts';

/** A line of text, or of JSON with its path. */
export type Line = Pick<JsonLine, 'text'> & Partial<Pick<JsonLine, 'path'>>;

const contextLines = 3;

/** What a line and a part of one take beside their text, so that many short ones fill the room too. */
const overhead = { line: 40, part: 25 };

/** The parts that fit, and then how much of the line is missing. */
function fitted(parts: LinePart[], room: number): { parts: LinePart[]; used: number } {
  const kept: LinePart[] = [];
  let [used, omitted] = [overhead.line, 0];
  for (const part of parts) {
    const length = 'text' in part ? part.text.length : part.omitted;
    if (omitted || (used >= room && kept.length)) omitted += length;
    else if ('text' in part && length > room - used + overhead.line) {
      const end = cutPoint(part.text, Math.max(room - used, overhead.line));
      kept.push({ ...part, text: part.text.slice(0, end) });
      [used, omitted] = [used + end, length - end];
    } else {
      kept.push(part);
      used += overhead.part + ('text' in part ? length : 0);
    }
  }
  return { parts: omitted ? [...kept, { omitted, changed: true }] : kept, used };
}

/** Removed and added lines each have `size` characters of room, so that neither kind pushes the other out. */
export function lineDiff(before: Line[], after: Line[], align: Align, size: number): DiffLine[] {
  const diff: DiffLine[] = [];
  const room = { removed: size, added: size };
  /** Changed lines that found no room, since the last line that is shown. */
  const missing = { removed: 0, added: 0 };

  function noteMissing(): void {
    for (const kind of ['removed', 'added'] as const) {
      if (missing[kind]) diff.push({ kind, omitted: missing[kind] });
      missing[kind] = 0;
    }
  }
  function push(kind: LineKind, index: number, parts: LinePart[], opensChange = false): void {
    noteMissing();
    const { path } = (kind === 'removed' ? before : after)[index] ?? {};
    const at = opensChange && path?.length ? formatAttribute(path).slice(0, 300) : undefined;
    diff.push({ kind, parts, line: path ? undefined : index + 1, at });
  }

  function addUnchanged([from, to]: [number, number], leading: number, trailing: number): void {
    const show = (start: number, end: number) => {
      for (const [offset, { text }] of after.slice(start, end).entries())
        push('same', start + offset, unchangedParts(text, true));
    };
    const omitted = to - from - leading - trailing;
    if (omitted <= 1) show(from, to);
    else {
      show(from, from + leading);
      noteMissing();
      diff.push({ kind: 'same', omitted });
      show(to - trailing, to);
    }
  }

  function addChanged(stretch: Stretch): void {
    const sides = { removed: before.slice(...stretch.before), added: after.slice(...stretch.after) };
    const marks = new Map<number, ReturnType<typeof markedParts>>();
    function marksAt(offset: number) {
      const [old, fresh] = [sides.removed[offset], sides.added[offset]];
      if (old && fresh && !marks.has(offset)) marks.set(offset, markedParts(old.text, fresh.text, align));
      return marks.get(offset);
    }
    let opensChange = true;
    for (const [kind, side, first] of [
      ['removed', 0, stretch.before[0]],
      ['added', 1, stretch.after[0]],
    ] as const)
      for (const [offset, { text }] of sides[kind].entries()) {
        if (room[kind] <= 0) {
          missing[kind] += 1;
          continue;
        }
        const { parts, used } = fitted(marksAt(offset)?.[side] ?? [{ text }], room[kind]);
        room[kind] -= used;
        push(kind, first + offset, parts, opensChange);
        opensChange = false;
      }
  }

  const textsOf = (lines: Line[]) => lines.map(({ text }) => text);
  const stretches = align(textsOf(before), textsOf(after));
  const fits = (stretch?: Stretch) =>
    stretch !== undefined &&
    ((room.removed > 0 && stretch.before[1] > stretch.before[0]) ||
      (room.added > 0 && stretch.after[1] > stretch.after[0]));
  let wasShown = false;
  for (const [index, stretch] of stretches.entries()) {
    if (!stretch.same) {
      wasShown = fits(stretch);
      addChanged(stretch);
      continue;
    }
    // Between two changes that are both left out, the unchanged lines are not counted.
    const willShow = fits(stretches[index + 1]);
    if (wasShown || willShow) addUnchanged(stretch.after, wasShown ? contextLines : 0, willShow ? contextLines : 0);
  }
  noteMissing();
  return diff;
}
