import { leavesOf, structureIn } from './json.ts';

const mask = '(sensitive value)';

/** Values that say nothing, and whose masking would blank a plan. */
const trivial = /^(true|false|null|yes|no|on|off|\d{1,3}|.{0,2}|[^\p{L}\p{N}]{0,7})$/isu;

/** Below this length a value is masked only where it stands as a word of its own. */
const wordLength = 5;

/** The forms in which an engine or a provider may print a value. */
function formsOf(secret: string): string[] {
  const wholes = [secret, secret.trim(), ...leavesOf(structureIn(secret))];
  const pieces = wholes.flatMap((whole) => [whole, ...whole.split('\n').map((line) => line.trim())]);
  const encoded = (text: string) => {
    const quoted = JSON.stringify(text).slice(1, -1);
    const goJson = quoted.replace(/[<>&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
    const hcl = quoted.replace(/([$%])\{/g, '$1$1{');
    const twice = JSON.stringify(quoted).slice(1, -1);
    return [text, quoted, goJson, hcl, twice];
  };
  const whole = trivial.test(secret.trim()) ? [] : [Buffer.from(secret).toString('base64'), ...urlForms(secret)];
  return [...pieces.filter((piece) => !trivial.test(piece.trim())).flatMap(encoded), ...whole];
}

function urlForms(secret: string): string[] {
  const query = new URLSearchParams({ _: secret }).toString().slice(2);
  return [query, query.replaceAll('+', '%20')];
}

type Span = [start: number, end: number];

function finder(form: string): (text: string) => Span[] {
  // Engines wrap messages at spaces. A longer form than this is too large for a pattern.
  if (form.length < wordLength || (/\s/.test(form) && form.length < 2000)) {
    const words = form.trim().split(/\s+/);
    const body = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('\\s+');
    const pattern = new RegExp(form.length < wordLength ? `(?<![A-Za-z0-9])${body}(?![A-Za-z0-9])` : body, 'g');
    return (text) => [...text.matchAll(pattern)].map(({ index, 0: match }) => [index, index + match.length]);
  }
  return (text) => {
    const spans: Span[] = [];
    for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + 1)) spans.push([at, at + form.length]);
    return spans;
  };
}

export type Redact = (text: string) => string;

export function redactor(secrets: string[]): Redact {
  const finders = [...new Set(secrets.flatMap(formsOf))].map(finder);
  return (text) => {
    // All are found before any is replaced, so that overlapping secrets leave no piece of either.
    const spans = finders.flatMap((find) => find(text)).sort(([a], [b]) => a - b);
    let result = '';
    let done = 0;
    for (const [start, end] of spans) {
      if (start >= done) result += text.slice(done, start) + mask;
      done = Math.max(done, end);
    }
    return result + text.slice(done);
  };
}

/**
 * What stood before where a secret will stand. It is most likely that secret's old value, which a machine without
 * this object's history has no other way to know.
 */
export function replacedSecrets(before: unknown, after: unknown, redact: Redact): string[] {
  if (typeof before === 'string' && typeof after === 'string') {
    const [old, fresh] = [before.split('\n'), after.split('\n')];
    const [oldLines, freshLines] = [new Set(old), new Set(fresh)];
    const withSecret = fresh.find((line) => !oldLines.has(line) && redact(line) !== line);
    if (withSecret === undefined) return [];
    const around = redact(withSecret).split(mask);
    const [prefix = '', suffix = ''] = [around[0], around.at(-1)];
    return old
      .filter((line) => !freshLines.has(line) && redact(line) === line)
      .map((line) =>
        line.startsWith(prefix) && line.endsWith(suffix)
          ? line.slice(prefix.length, line.length - suffix.length)
          : line,
      );
  }
  if (typeof before !== 'object' || typeof after !== 'object' || !before || !after) return [];
  return Object.entries(before).flatMap(([key, value]) => replacedSecrets(value, Reflect.get(after, key), redact));
}
