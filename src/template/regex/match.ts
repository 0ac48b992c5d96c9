import { spend } from '../limits.ts';
import type { Regex } from './compile.ts';

export interface Match {
  start: number;
  end: number;
  groups: string[];
}

const after = (text: string, at: number) => at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

/** Successive matches. As in Go, an empty match right behind another match does not count. */
export function findAll(regex: Regex, text: string, most = -1): Match[] {
  const matches: Match[] = [];
  for (let at = 0; matches.length !== most; ) {
    const match = find(regex, text, at);
    if (!match) break;
    if (match.end !== matches.at(-1)?.end) matches.push(match);
    at = match.end > match.start ? match.end : after(text, match.end);
  }
  return matches;
}

/** Backtracks, but takes each fork only once at each position, so the work is linear in the length of the text. */
function find({ code, groups }: Regex, text: string, from: number): Match | undefined {
  const tried = new Set<number>();
  for (let start = from; start <= text.length; start = after(text, start)) {
    const pending = [{ step: 0, at: start, slots: [] as number[] }];
    for (let thread = pending.pop(); thread; thread = pending.pop()) {
      let { step, at, slots } = thread;
      for (;;) {
        spend(1 / 4);
        const instruction = code[step];
        if (!instruction) {
          spend(groups.length);
          return { start, end: at, groups: groups.map((_, n) => text.slice(slots[2 * n] ?? 0, slots[2 * n + 1] ?? 0)) };
        }
        if (instruction.op === 'jump') step += instruction.by;
        else if (instruction.op === 'save') {
          spend(slots.length / 16);
          slots = [...slots];
          slots[instruction.slot] = at;
          step++;
        } else if (instruction.op === 'fork') {
          if (tried.has(at * code.length + step)) break;
          tried.add(at * code.length + step);
          spend(1 / 2);
          pending.push({ step: step + instruction.second, at, slots });
          step += instruction.first;
        } else {
          spend(instruction.pattern.source.length / 256);
          instruction.pattern.lastIndex = at;
          if (!instruction.pattern.test(text)) break;
          at = instruction.pattern.lastIndex;
          step++;
        }
      }
    }
  }
  return undefined;
}
