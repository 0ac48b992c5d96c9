import { raise } from '../fault.ts';
import { integerIn } from '../syntax/literals.ts';
import { asInt, floatOf, isNumeric, type Value } from '../value.ts';
import { onText, type Table } from './table.ts';

const integers =
  (combine: (a: bigint, b: bigint) => bigint) =>
  (first: Value, ...rest: Value[]) =>
    rest.map(toInt).reduce((a, b) => checked(combine(a, b)), toInt(first));

const floats =
  (combine: (a: number, b: number) => number) =>
  (first: Value, ...rest: Value[]) =>
    rest.map(toFloat).reduce((a, b) => combine(a, b), toFloat(first));

export const maths: Table = {
  fixed: {
    int: toInt,
    int64: toInt,
    float64: toFloat,
    atoi: onText((text) => (/^[+-]?\d{1,1000}$/.test(text) ? BigInt(text) : 0n)),
    add1: (value) => checked(toInt(value) + 1n),
    sub: (a, b) => checked(toInt(a) - toInt(b)),
    div: (a, b) => toInt(a) / divisor(b),
    mod: (a, b) => toInt(a) % divisor(b),
    floor: (value) => Math.floor(toFloat(value)),
    ceil: (value) => Math.ceil(toFloat(value)),
  },
  variadic: {
    add: (...values) => integers((a, b) => a + b)(0n, ...values),
    mul: integers((a, b) => a * b),
    max: integers((a, b) => (a - b > 0n ? a : b)),
    min: integers((a, b) => (a - b < 0n ? a : b)),
    addf: (...values) => floats((a, b) => onDecimals(a, b, (x, y, scale) => [x + y, scale]))(0, ...values),
    subf: floats((a, b) => onDecimals(a, b, (x, y, scale) => [x - y, scale])),
    mulf: floats((a, b) => onDecimals(a, b, (x, y, scale) => [x * y, 2 * scale])),
    divf: floats((a, b) => onDecimals(a, b, (x, y) => [roundedQuotient(x * 10n ** 16n, divisor(y)), -16])),
    maxf: floats(Math.max),
    minf: floats(Math.min),
    round: (value, places, ...from) => round(toFloat(value), asInt(places), toFloat(from[0] ?? 0.5)),
  },
};

/** As in Sprig, what is no number counts as zero. */
function toInt(value: Value): bigint {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'string') return integerIn(value.replace(/\.0+$/, '')) ?? 0n;
  const float = toFloat(value);
  return Number.isFinite(float) ? BigInt(Math.trunc(float)) : raise('the number is not finite');
}

function toFloat(value: Value): number {
  if (typeof value === 'string') return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value) ? Number(value) : 0;
  return isNumeric(value) ? floatOf(value) : Number(value === true);
}

/** Go would wrap around in silence. */
function checked(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : raise('the result does not fit into 64 bits');
}

function divisor(value: Value): bigint {
  return toInt(value) || raise('division by zero');
}

function roundedQuotient(a: bigint, b: bigint): bigint {
  const twice = (2n * a) / b;
  return (twice + (twice < 0n ? -1n : 1n)) / 2n;
}

/** Sprig reckons in decimal, so 0.1 and 0.2 make 0.3. `combine` works on integers times a common power of ten. */
function onDecimals(a: number, b: number, combine: (a: bigint, b: bigint, scale: number) => [bigint, number]): number {
  const [x, y] = [decimalOf(a), decimalOf(b)];
  const scale = Math.min(x.scale, y.scale);
  const aligned = (decimal: typeof x) => decimal.digits * 10n ** BigInt(decimal.scale - scale);
  return Number(combine(aligned(x), aligned(y), scale).join('e'));
}

function decimalOf(value: number): { digits: bigint; scale: number } {
  if (!Number.isFinite(value)) raise('the number is not finite');
  const [, whole = '', fraction = '', exponent] = /^(-?\d)\.?(\d*)e(.+)$/.exec(value.toExponential()) ?? [];
  return { digits: BigInt(whole + fraction), scale: Number(exponent) - fraction.length };
}

function round(value: number, places: number, upFrom: number): number {
  const shifted = value * 10 ** places;
  return (shifted % 1 >= upFrom ? Math.ceil(shifted) : Math.floor(shifted)) / 10 ** places;
}
