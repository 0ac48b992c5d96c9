import { raise } from '../fault.ts';
import { limits } from '../limits.ts';

const shortEscapes = new Map([...'abfnrtv\\'].map((letter, index) => [letter, '\x07\b\f\n\r\t\v\\'.charAt(index)]));
const pieces = /\\(x[\da-fA-F]{2}|[0-3][0-7]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)|[^\\]+/gs;

/** The text of a Go string literal. Escapes give bytes, several of which may make up one character. */
export function stringLiteral(source: string): string {
  const body = source.slice(1, -1);
  if (source.startsWith('`')) return body.replaceAll('\r', '');
  const parts = [...body.matchAll(pieces)].map(([plain, code]) =>
    code === undefined ? Buffer.from(plain) : escapedBytes(code, source.charAt(0)),
  );
  return Buffer.concat(parts).toString();
}

function escapedBytes(code: string, mark: string): Buffer {
  if (code === mark) return Buffer.from(mark);
  if (code.length === 1) return Buffer.from(shortEscapes.get(code) ?? raise('a literal has an unknown escape'));
  if (code.length === 3) return Buffer.of(code.startsWith('x') ? Number(`0${code}`) : Number(`0o${code}`));
  const point = Number(`0x${code.slice(1)}`);
  return Buffer.from(point <= 0x10ffff ? String.fromCodePoint(point) : raise('a literal has an unknown escape'));
}

export function characterLiteral(source: string): bigint {
  const [char, ...rest] = stringLiteral(source.replace(/^'\\x(..)'$/, "'\\u00$1'"));
  if (!char || rest.length) raise('a character constant must hold one character');
  return BigInt(char.codePointAt(0) ?? 0);
}

export function numberLiteral(source: string): bigint | number {
  if (source.length > limits.digits) raise(`a number has more than ${limits.digits} digits`);
  const plain = source.replace(/(?<=[\da-fox])_(?=[\da-f])/gi, '');
  const isFloat = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) && /[.e]/i.test(plain);
  const value = integerIn(plain) ?? (isFloat ? Number(plain) : Number.NaN);
  return typeof value === 'bigint' || Number.isFinite(value) ? value : raise('a number is malformed');
}

/** An integer in Go's notation, where a leading zero means octal. */
export function integerIn(text: string): bigint | undefined {
  const [, sign, digits] = /^([+-]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|0|[1-9]\d*)$/i.exec(text) ?? [];
  if (!digits || digits.length > limits.digits) return undefined;
  const value = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  return sign === '-' ? -value : value;
}
