import { deeper, spend } from '../limits.ts';
import { classPattern, escapePattern, literalPattern, malformed } from './characters.ts';

/** Jumps are relative, so that a repetition can copy a piece as it is. */
export type Instruction =
  | { op: 'test'; pattern: RegExp }
  | { op: 'jump'; by: number }
  | { op: 'fork'; first: number; second: number }
  | { op: 'save'; slot: number };

export interface Regex {
  code: Instruction[];
  /** The name of each group; the first is the whole match. */
  groups: (string | undefined)[];
}

/** Compiles Go's syntax. JavaScript only ever tests one character or position, so it never backtracks. */
export function compile(source: string): Regex {
  const groups: Regex['groups'] = [undefined];
  let at = 0;
  let flags = '';

  function read(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at;
    const match = pattern.exec(source);
    if (match) at = pattern.lastIndex;
    return match;
  }

  function test(pattern: string): Instruction[] {
    spend(4);
    try {
      return [{ op: 'test', pattern: new RegExp(pattern, flags.includes('i') ? 'iuy' : 'uy') }];
    } catch {
      return malformed();
    }
  }

  function choice(depth: number): Instruction[] {
    let code = sequence(depth);
    while (read(/\|/y)) {
      const other = sequence(depth);
      code = [fork(1, code.length + 2, true), ...code, { op: 'jump', by: other.length + 1 }, ...other];
      spend(code.length / 8);
    }
    return code;
  }

  function sequence(depth: number): Instruction[] {
    const pieces: Instruction[][] = [];
    while (at < source.length && !'|)'.includes(source.charAt(at))) {
      const piece = atom(depth);
      const [, sign, least, comma, most, lazy] = read(/(?:([*+?])|\{(\d+)(,?)(\d*)\})(\??)/y) ?? [];
      const greedy = Boolean(lazy) === flags.includes('U');
      if (sign) pieces.push(repeat(piece, Number(sign === '+'), sign === '?' ? 1 : undefined, greedy));
      else if (least)
        pieces.push(repeat(piece, Number(least), comma && !most ? undefined : Number(most || least), greedy));
      else pieces.push(piece);
    }
    return pieces.flat();
  }

  function atom(depth: number): Instruction[] {
    const opening = read(/\((?:\?(?:P?<(\w+)>|([imsU]*)(?:-([imsU]+))?([:)])))?/y);
    if (opening) return group(opening, deeper(depth));
    const set = read(/\[(\^?)(\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\[]|\[(?!:\^?[a-z]+:\]))*)\]/suy);
    if (set) return test(classPattern(set[2] || malformed(), Boolean(set[1])));
    const escaped = read(/\\(?:[pPx]\{[^}]*\}|[pP]\w|x\w\w|.)/suy);
    if (escaped) return test(escapePattern(escaped[0]));
    const char = read(/[^*+?[\\]/uy)?.[0] ?? malformed();
    if (char === '.') return test(flags.includes('s') ? '[^]' : '[^\\n]');
    if (char === '^') return test(flags.includes('m') ? '(?<![^\\n])' : '^');
    if (char === '$') return test(flags.includes('m') ? '(?![^\\n])' : '$');
    return test(literalPattern(char));
  }

  function group([, name, on = '', off = '', end]: RegExpExecArray, depth: number): Instruction[] {
    const outer = flags;
    flags = [...new Set(flags + on)].filter((flag) => !off.includes(flag)).join('');
    if (end === ')') return [];
    const index = end ? undefined : groups.push(name) - 1;
    const code = choice(depth);
    if (!read(/\)/y)) malformed();
    flags = outer;
    spend(code.length / 8);
    return index === undefined ? code : captured(code, index);
  }

  const code = captured(choice(0), 0);
  return at < source.length ? malformed() : { code, groups };
}

const captured = (code: Instruction[], group: number): Instruction[] => [
  { op: 'save', slot: 2 * group },
  ...code,
  { op: 'save', slot: 2 * group + 1 },
];

const fork = (more: number, less: number, greedy: boolean): Instruction =>
  greedy ? { op: 'fork', first: more, second: less } : { op: 'fork', first: less, second: more };

function repeat(piece: Instruction[], least: number, most: number | undefined, greedy: boolean): Instruction[] {
  if ((most ?? least) > 1000 || least > (most ?? least)) malformed();
  spend((piece.length + 1) * (most ?? least + 1));
  const times = (count: number) => Array.from({ length: count }, () => piece).flat();
  if (most === undefined) {
    const loop = [...times(Math.max(least, 1)), fork(-piece.length, 1, greedy)];
    return least ? loop : [fork(1, loop.length + 1, greedy), ...loop];
  }
  const spare = most - least;
  const optional = (_: unknown, index: number) => [fork(1, (spare - index) * (piece.length + 1), greedy), ...piece];
  return [...times(least), ...Array.from({ length: spare }, optional).flat()];
}
