import { raise } from '../fault.ts';
import { limits } from '../limits.ts';
import type { Token } from './lex.ts';

/** Where a parse stands. */
export interface Cursor {
  tokens: Token[];
  index: number;
  depth: number;
  /** The variables in scope, innermost last. */
  variables: string[];
  literals: Set<string>;
}

export const peek = (cursor: Cursor): Token => cursor.tokens[cursor.index] ?? raise('an {{end}} is missing');

export function take(cursor: Cursor): Token {
  const token = peek(cursor);
  cursor.index++;
  return token;
}

/** Takes the next token if it is the given word or mark. */
export function accept(cursor: Cursor, text: string): boolean {
  const token = peek(cursor);
  const matches = token.text === text && (token.kind === 'word' || token.kind === 'mark');
  if (matches) cursor.index++;
  return matches;
}

export function unexpected({ kind, text, at }: Token): never {
  return raise(`unexpected ${['string', 'character', 'number'].includes(kind) ? kind : text}`, at);
}

export function closeAction(cursor: Cursor): void {
  const token = take(cursor);
  if (token.kind !== 'close') unexpected(token);
}

export function nested<T>(cursor: Cursor, parse: () => T): T {
  if (++cursor.depth > limits.nesting) raise(`nesting is deeper than ${limits.nesting} levels`);
  const result = parse();
  cursor.depth--;
  return result;
}
