import { type Bytes, indexIn, partBytes } from '../support/large/bytes.ts';
import type { Span } from './decodings.ts';
import { type Find, finder, merged } from './finder.ts';
import { type PlanParts, type PlanPlace, partsOfPlan, planHeading, secretsInValues } from './plan-text.ts';
import { type InCode, publicIn, quoted } from './public-words.ts';

export const mask = '(sensitive value)';

export type Redact = (text: string) => string;

/** Masks secrets in each kind of text. */
export interface Masks {
  find: Find;
  /** A log line or a message. */
  text: Redact;
  /** The engine's readable plan, in parts of about this many bytes. */
  plan(text: Bytes, size?: number): Iterable<string>;
  /** A value, of which any part may be secret. */
  value: Redact;
  /** The key of a map or an object. */
  key: Redact;
}

function masked(text: string, spans: Span[]): string {
  let result = '';
  let done = 0;
  for (const [start, end] of spans) {
    result += text.slice(done, start) + mask;
    done = end;
  }
  return result + text.slice(done);
}

const instanceKeys = new RegExp(String.raw`\[${quoted}\]`, 'g');

/** Only its keys are values: the rest of an address is always spelled out in code. */
export const redactAddress = (address: string, redact: Redact): string =>
  address.replace(instanceKeys, (key) => redact(`_${key}`).slice(1));

/** Longer lines are not searched for addresses. */
const lineLimit = 10_000;

export function masksFor(secrets: string[], inCode: InCode = () => false): Masks {
  let made: Find | undefined;
  /** Preparing a search takes time, and often nothing has to be searched. */
  const find: Find = (text) => {
    made ??= finder(secrets);
    return made(text);
  };

  function inProse(text: string): Span[] {
    let line = { start: 0, end: -1, open: [] as Span[] };
    return find(text).filter(([from, to]) => {
      if (from > line.end) {
        const start = text.lastIndexOf('\n', from) + 1;
        const end = (text.indexOf('\n', from) + 1 || text.length + 1) - 1;
        line = { start, end, open: publicIn(text.slice(start, Math.min(end, start + lineLimit)), inCode) };
      }
      return !line.open.some(([first, last]) => line.start + first <= from && to <= line.start + last);
    });
  }

  function maskedPlan(text: string, parts: PlanParts): string {
    const prose = parts.prose.flatMap(([at, end]) =>
      inProse(text.slice(at, end)).map(([from, to]): Span => [at + from, at + to]),
    );
    return masked(text, merged([...prose, ...secretsInValues(text, parts, find, inCode)]));
  }

  /** A part ends between two values, so that no secret is cut in two. Where it would not, a larger one is taken. */
  function partOfPlan(whole: Bytes, start: number, size: number, place: PlanPlace | undefined) {
    const end = indexIn(whole, '\n', start + size) + 1 || whole.length;
    const text = whole.subarray(start, end).toString();
    if (!secrets.length) return { end, text };
    const parts = partsOfPlan(text, place);
    if (!parts.end && end < whole.length) return undefined;
    return { end, text: maskedPlan(text, parts), place: parts.end };
  }

  function* plan(whole: Bytes, size = partBytes): Generator<string> {
    let last: ReturnType<typeof partOfPlan>;
    while ((last?.end ?? 0) < whole.length) {
      let part: typeof last;
      for (let tried = size; !part; tried *= 2) part = partOfPlan(whole, last?.end ?? 0, tried, last?.place);
      yield part.text;
      last = part;
    }
  }

  // The resources of a large plan have most of their keys and values in common.
  const values = new Map<string, string>();
  function value(text: string): string {
    if (!secrets.length) return text;
    const shown = values.get(text) ?? masked(text, find(text));
    if (text.length < 1000) values.set(text, shown);
    return shown;
  }
  const key: Redact = (name) => (value(name) === name || inCode(name) ? name : value(name));

  return {
    find,
    text: (text) =>
      secrets.length && planHeading.test(text) && text.includes('\n')
        ? maskedPlan(text, partsOfPlan(text))
        : masked(text, inProse(text)),
    plan,
    value,
    key,
  };
}

/** For text from elsewhere, such as a webhook's reply. */
export const redactor = (secrets: string[]): Redact => masksFor(secrets).text;
