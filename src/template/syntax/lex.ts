import { raise } from '../fault.ts';
import { limits } from '../limits.ts';

const patterns = {
  string: /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|`[^`]*`/y,
  character: /'(?:[^'\\\n]|\\.){1,12}'/y,
  number: /[+-]?\.?\d(?:[eE][+-]|[\w.])*/y,
  field: /\.[\p{L}\p{Nd}_]+/uy,
  variable: /\$[\p{L}\p{Nd}_]*/uy,
  word: /[\p{L}_][\p{L}\p{Nd}_]*/uy,
  mark: /:=|[=|(),.]/y,
};
const kinds = Object.keys(patterns) as (keyof typeof patterns)[];
/** Only the mark that opens an action can be chosen. */
const right = '}}';
const mostTokens = limits.steps / 4;

export interface Token {
  kind: keyof typeof patterns | 'text' | 'open' | 'close';
  text: string;
  at: number;
  /** Tells the two operands `.a .b` from the chain `.a.b`. */
  spaced: boolean;
}

const isSpace = (char: string | undefined) => char !== undefined && ' \t\r\n'.includes(char);

/** Splits a template into tokens, with comments dropped and trim marks applied. */
export function lex(source: string, left: string): Token[] {
  const tokens: Token[] = [];
  let at = 0;

  function push(kind: Token['kind'], text: string, spaced = false): void {
    if (tokens.push({ kind, text, at, spaced }) > mostTokens) raise(`there are more than ${mostTokens} tokens`, at);
  }

  function skipSpace(): boolean {
    const start = at;
    while (isSpace(source[at])) at++;
    return at > start;
  }

  function closes(): boolean {
    const trims = isSpace(source[at - 1]) && source.startsWith(`-${right}`, at);
    if (!trims && !source.startsWith(right, at)) return false;
    at += right.length + Number(trims);
    if (trims) skipSpace();
    return true;
  }

  function comment(): void {
    const end = source.indexOf('*/', at + 2);
    if (end < 0) raise('a comment is not closed', at);
    at = end + (isSpace(source[end + 2]) && source[end + 3] === '-' ? 3 : 2);
    if (!closes()) raise(`a comment must end right before ${right}`, end);
  }

  function token(spaced: boolean): void {
    for (const kind of kinds) {
      patterns[kind].lastIndex = at;
      const text = patterns[kind].exec(source)?.[0];
      if (!text) continue;
      push(kind, text, spaced);
      at += text.length;
      return;
    }
    const char = source.charAt(at);
    raise('"\'`'.includes(char) ? 'a quote is not closed' : `unexpected ${JSON.stringify(char)} in an action`, at);
  }

  function action(start: number): void {
    push('open', left);
    for (;;) {
      const spaced = skipSpace();
      const end = at;
      if (closes()) return void tokens.push({ kind: 'close', text: right, at: end, spaced });
      if (at >= source.length) raise(`an action is not closed with ${right}`, start);
      token(spaced);
    }
  }

  while (at < source.length) {
    const found = source.indexOf(left, at);
    const start = found < 0 ? source.length : found;
    const inside = start + left.length;
    const trims = source[inside] === '-' && isSpace(source[inside + 1]);
    let end = start;
    while (trims && end > at && isSpace(source[end - 1])) end--;
    if (end > at) push('text', source.slice(at, end));
    if (found < 0) break;
    at = inside + (trims ? 2 : 0);
    if (source.startsWith('/*', at)) comment();
    else action(start);
  }
  return tokens;
}
