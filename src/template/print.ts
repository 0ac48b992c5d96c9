import { deeper, joinTexts } from './limits.ts';
import { isNil, sortedEntries, type Value } from './value.ts';

/** A value as Go's `%v` writes it. `scalar` writes whatever is no list and no map. */
export function show(value: Value, scalar = showScalar, depth = 0): string {
  const next = deeper(depth);
  const inner = (item: Value) => show(item, scalar, next);
  if (Array.isArray(value)) return `[${joinTexts(value.map(inner), ' ')}]`;
  if (!(value instanceof Map)) return scalar(value);
  const entries = sortedEntries(value).map(([key, item]) => `${inner(key)}:${inner(item)}`);
  return `map[${joinTexts(entries, ' ')}]`;
}

function showScalar(value: Value): string {
  if (isNil(value)) return '<nil>';
  return typeof value === 'number' ? showFloat(value) : String(value);
}

export function showFloat(value: number): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? '+Inf' : '-Inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const size = Math.abs(value);
  return size < 1e-4 || size >= 1e6 ? value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2') : String(value);
}

/** Go's `fmt.Sprint`, which puts a space between two operands when neither is a string. */
export function sprint(values: Value[]): string {
  const spaced = (index: number) => index > 0 && [index - 1, index].every((at) => typeof values[at] !== 'string');
  return joinTexts(values.map((value, index) => (spaced(index) ? ' ' : '') + show(value)));
}

export const hex = (code: number, width: number): string => code.toString(16).padStart(width, '0');

const shortEscapes = new Map([...'\x07\b\f\n\r\t\v\\'].map((char, index) => [char, `\\${'abfnrtv\\'[index]}`]));

/** Go's `strconv.Quote`. */
export function quote(text: string, mark = '"', asciiOnly = false): string {
  const special = asciiOnly ? /["'\\]|[^ -~]/gu : /["'\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
  const escaped = text.replace(special, (char) => {
    if (char === '"' || char === "'") return char === mark ? `\\${char}` : char;
    const code = char.codePointAt(0) ?? 0;
    if (code < 0x80) return shortEscapes.get(char) ?? `\\x${hex(code, 2)}`;
    return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return mark + escaped + mark;
}
