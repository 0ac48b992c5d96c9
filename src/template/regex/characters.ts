import { raise } from '../fault.ts';

export const malformed = (): never => raise('the regular expression is not valid, or not supported');

const namedClasses = new Map(
  Object.entries({
    alnum: '0-9A-Za-z',
    alpha: 'A-Za-z',
    ascii: '\\0-\\x7f',
    blank: ' \\t',
    cntrl: '\\0-\\x1f\\x7f',
    digit: '0-9',
    graph: '!-~',
    lower: 'a-z',
    print: ' -~',
    punct: '!-/:-@\\[-`{-~',
    space: ' \\t-\\r',
    upper: 'A-Z',
    word: '\\w',
    xdigit: '0-9A-Fa-f',
  }),
);

const ownEscapes: Record<string, string> = { A: '^', z: '$', a: '\\x07', s: '[ \\t\\n\\f\\r]', S: '[^ \\t\\n\\f\\r]' };
const members =
  /\[:(\^?)([a-z]+):\]|(\\(?:[pP]\{[^}]*\}|[pP]\w|[dDsSwW]))|(\\x\{[^}]*\}|\\x..|\\?.)(?:-(\\x\{[^}]*\}|\\x..|\\?.))?/gsu;

export const literalPattern = (char: string): string => `\\u{${char.codePointAt(0)?.toString(16)}}`;

/** The JavaScript pattern for one of Go's escapes, backslash included. */
export function escapePattern(source: string): string {
  const letter = source.charAt(1);
  const argument = source.slice(2).replace(/^\{|\}$/g, '');
  if (letter === 'x') return /^[\da-f]+$/i.test(argument) ? `\\u{${argument}}` : malformed();
  if (letter === 'p' || letter === 'P') {
    return /^\w+$/.test(argument) ? `\\${letter}{${argument.length > 2 ? 'Script=' : ''}${argument}}` : malformed();
  }
  if ('bBdDwWfnrtv'.includes(letter)) return source;
  return ownEscapes[letter] ?? (/[^\W_]/.test(letter) ? malformed() : literalPattern(letter));
}

/** The JavaScript pattern for what stands between the brackets of a class. */
export function classPattern(body: string, negated: boolean): string {
  const single = (text: string) => (text.startsWith('\\') ? escapePattern(text) : literalPattern(text));
  const choices = [...body.matchAll(members)].map(([, not, name, escaped, from = '', to]) => {
    if (name) return `[${not}${namedClasses.get(name) ?? malformed()}]`;
    return escaped ? escapePattern(escaped) : `[${single(from)}${to ? `-${single(to)}` : ''}]`;
  });
  return negated ? `(?!${choices.join('|')})[^]` : choices.join('|');
}
