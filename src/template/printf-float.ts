import { spend } from './limits.ts';
import { showFloat } from './print.ts';

/** A float under one of the verbs e, f, g and v. JavaScript's own methods round ties up, where Go rounds to even. */
export function formatFloat(value: number, verb: string, precision: number | undefined): string {
  if (!Number.isFinite(value)) return showFloat(value);
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  const text = unsigned(Math.abs(value), verb.toLowerCase(), precision);
  return sign + ('EG'.includes(verb) ? text.toUpperCase() : text);
}

function unsigned(value: number, verb: string, precision: number | undefined): string {
  if (verb === 'f') return fixed(value, precision ?? 6);
  if (verb === 'e') return scientific(value, precision ?? 6);
  if (precision === undefined) return showFloat(value);
  const digits = Math.max(precision, 1);
  const text = scientific(value, digits - 1);
  const exponent = Number(text.split('e')[1]);
  const chosen = exponent < -4 || exponent >= digits ? text : fixed(value, digits - 1 - exponent);
  return chosen.replace(/\.(\d*?)0*(?=e|$)/, (_, kept: string) => (kept ? `.${kept}` : ''));
}

function fixed(value: number, places: number): string {
  const digits = scaled(value, places).padStart(places + 1, '0');
  return places ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits;
}

function scientific(value: number, places: number): string {
  let exponent = Number(value.toExponential(100).split('e')[1]);
  let digits = scaled(value, places - exponent).padStart(places + 1, '0');
  if (digits.length > places + 1) [digits, exponent] = [digits.slice(0, -1), exponent + 1];
  const fraction = places ? `.${digits.slice(1)}` : '';
  return `${digits[0]}${fraction}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

/** The digits of `value` times ten to the `power`, rounded to the nearest integer by exact arithmetic. */
function scaled(value: number, power: number): string {
  let [whole, doublings] = [value, 0];
  while (!Number.isInteger(whole)) [whole, doublings] = [whole * 2, doublings + 1];
  spend((doublings + Math.abs(power)) / 16);
  const top = BigInt(whole) * 10n ** BigInt(Math.max(power, 0));
  const bottom = 2n ** BigInt(doublings) * 10n ** BigInt(Math.max(-power, 0));
  const [quotient, twiceRest] = [top / bottom, (top % bottom) * 2n];
  const up = twiceRest > bottom || (twiceRest === bottom && quotient % 2n === 1n);
  return String(up ? quotient + 1n : quotient);
}
