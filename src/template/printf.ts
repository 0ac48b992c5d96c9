import { raise } from './fault.ts';
import { checkLength, joinTexts, limits, spend, spendOnText } from './limits.ts';
import { hex, quote, show } from './print.ts';
import { formatFloat } from './printf-float.ts';
import { asInt, floatOf, isNil, isNumeric, typeOf, type Value } from './value.ts';

interface Directive {
  flags: string;
  width: number;
  precision: number | undefined;
  verb: string;
}

const directives = /%([-+# 0]*)(\*|\d+)?(?:\.(\*|\d*))?(?:\[(\d+)\])?(.?)/gsu;
const radixes: Record<string, number> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };
const prefixes: Record<string, string> = { b: '0b', o: '0', x: '0x', X: '0X' };

/** Go's `fmt.Sprintf`, with its marks for missing, extra and ill-typed operands. */
export function sprintf(format: string, values: Value[]): string {
  let next = 0;
  let reordered = false;
  let length = 0;
  const size = (text: string) => (text === '*' ? asInt(values[next++]) : Number(text));
  const expand = (_: string, flags: string, wide = '0', exact: string | undefined, index = '', verb = '') => {
    spend();
    const width = size(wide);
    const precision = exact === undefined ? -1 : size(exact);
    checkLength(Math.abs(width));
    if (precision > limits.digits) raise(`a precision is above ${limits.digits}`);
    if (verb === '%') return '%';
    if (!verb) return '%!(NOVERB)';
    if (index) {
      reordered = true;
      if (Number(index) < 1 || Number(index) > values.length) return `%!${verb}(BADINDEX)`;
      next = Number(index) - 1;
    }
    if (next >= values.length) return `%!${verb}(MISSING)`;
    if (verb === 'v' && flags.includes('#')) raise('%#v is not supported');
    const text = formatOperand(values[next++], {
      flags: width < 0 ? `${flags}-` : flags,
      width: Math.abs(width),
      precision: precision < 0 ? undefined : precision,
      verb,
    });
    length += text.length;
    checkLength(length);
    return text;
  };
  const text = format.replace(directives, expand);
  if (reordered || next >= values.length) return text;
  return `${text}%!(EXTRA ${joinTexts(values.slice(next).map(labelled), ', ')})`;
}

const labelled = (value: Value) => (isNil(value) ? '<nil>' : `${typeOf(value)}=${show(value)}`);

function formatOperand(value: Value, directive: Directive): string {
  const { verb } = directive;
  if (verb === 'T') return pad(typeOf(value), directive);
  if (isNil(value)) return verb === 'v' ? pad('<nil>', directive) : `%!${verb}(<nil>)`;
  return show(value, (item) => spendOnText(formatScalar(item, directive) ?? `%!${verb}(${labelled(item)})`));
}

function formatScalar(value: Value, directive: Directive): string | undefined {
  const { verb, precision } = directive;
  if (isNil(value)) return '<nil>';
  if (typeof value === 'string') return formatText(value, directive);
  if (!isNumeric(value)) return 'tv'.includes(verb) ? pad(String(value), directive) : undefined;
  // JSON does not tell 2 from 2.0, so an integer is also fit for the verbs of floats.
  if (typeof value === 'bigint' && !'eEfFgG'.includes(verb)) return formatInteger(value, directive);
  if (verb === 'v' && precision === undefined) return padNumber(show(value), directive);
  if (!'veEfFgG'.includes(verb)) return undefined;
  return padNumber(formatFloat(floatOf(value), verb, precision), directive);
}

function formatText(whole: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if (verb === 'x' || verb === 'X') {
    const digits = Buffer.from(whole).subarray(0, precision).toString('hex');
    const spaced = flags.includes(' ') ? digits.replace(/..(?!$)/g, '$& ') : digits;
    const text = flags.includes('#') && spaced ? `0x${spaced.replaceAll(' ', ' 0x')}` : spaced;
    return pad(verb === 'X' ? text.toUpperCase() : text, directive);
  }
  const text = precision === undefined ? whole : [...whole].slice(0, precision).join('');
  if (verb !== 'q') return 'sv'.includes(verb) ? pad(text, directive) : undefined;
  const raw = flags.includes('#') && !/`|(?!\t)\p{Cc}/u.test(text);
  return pad(raw ? `\`${text}\`` : quote(text, '"', flags.includes('+')), directive);
}

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  const char = String.fromCodePoint(value >= 0n && value <= 0x10ffffn ? Number(value) : 0xfffd);
  if (verb === 'c') return pad(char, directive);
  if (verb === 'q') return pad(quote(char, "'", flags.includes('+')), directive);
  if (verb === 'U') return pad(`U+${hex(Number(value), 4).toUpperCase()}`, directive);
  const radix = radixes[verb];
  if (!radix) return undefined;
  const sign = value < 0n ? '-' : signOf(directive);
  const zeros = flags.includes('0') && !flags.includes('-') ? directive.width - sign.length : 0;
  const bare = value === 0n && precision === 0 ? '' : (value < 0n ? -value : value).toString(radix);
  const digits = (verb === 'X' ? bare.toUpperCase() : bare).padStart(precision ?? zeros, '0');
  const marked = flags.includes('#') && !(verb === 'o' && digits.startsWith('0'));
  const prefix = verb === 'O' ? '0o' : (marked && prefixes[verb]) || '';
  return pad(sign + prefix + digits, { ...directive, flags: flags.replaceAll('0', '') });
}

function signOf({ flags, verb }: Directive): string {
  if (flags.includes('+') && verb !== 'v') return '+';
  return flags.includes(' ') ? ' ' : '';
}

function padNumber(text: string, directive: Directive): string {
  const digits = text.replace(/^[+-]/, '');
  const sign = text.slice(0, -digits.length) || signOf(directive);
  const { flags, width } = directive;
  const zeros = flags.includes('0') && !flags.includes('-');
  return zeros ? sign + digits.padStart(width - sign.length, '0') : pad(sign + digits, directive);
}

function pad(text: string, { flags, width }: Directive): string {
  const room = width && Math.max(0, width - [...text].length);
  if (flags.includes('-')) return text + ' '.repeat(room);
  return (flags.includes('0') ? '0' : ' ').repeat(room) + text;
}
