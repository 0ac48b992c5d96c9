// The words that a change has on the page. The search reads the same ones.
import type { AttributeChange, AttributeNote, LineKind, ShownChange, ShownValue } from '../../src/model/changes.ts';
import { replacementWords } from '../../src/plan/describe.ts';
import { layOutJson } from '../../src/plan/json-layout.ts';
import { actionLabel } from '../components/badges.tsx';
import { counted } from '../lib/format.ts';

export const noteWords: Record<AttributeNote, string> = {
  'becomes-sensitive': 'It becomes sensitive.',
  'no-longer-sensitive': 'It is no longer sensitive after the apply.',
  'same-value': 'The value is unchanged.',
  'only-masked': 'The value changes, in a part that is sensitive and not shown.',
  'also-masked': 'A part that is sensitive and not shown changes too.',
  'only-json-layout': 'The JSON is the same: only whitespace, escapes or the order of keys change.',
  'only-line-endings': 'Only line endings change.',
  'only-whitespace': 'Only whitespace changes.',
};

export const hiddenWords = { unknown: 'known after apply', sensitive: 'sensitive' };

export const forcesWords = 'forces replacement';

export const elementWords = { added: 'element added', removed: 'element removed' };

export const omittedLines = (kind: LineKind, count: number): string =>
  kind === 'same' ? counted(count, 'unchanged line') : `${counted(count, `more ${kind} line`)} not shown`;

export const omittedCharacters = (count: number, changed?: boolean): string =>
  changed ? `${counted(count, 'more character')} not shown` : counted(count, 'unchanged character');

/** JSON up to this length stays on one line. */
const shortJson = 60;

function laidOut(json: string): string | undefined {
  const lines = json.length > shortJson ? layOutJson(json, 'as written') : undefined;
  return lines?.map(({ text, comma }) => (comma ? `${text},` : text)).join('\n');
}

function stringIn(json: string, isCut: boolean): string | undefined {
  if (!json.startsWith('"')) return undefined;
  // The cut may have gone through an escape, which has at most six characters.
  const candidates = isCut ? [1, 2, 3, 4, 5, 6].map((drop) => `${json.slice(0, -drop)}…"`) : [json];
  for (const candidate of candidates) {
    try {
      return JSON.parse(candidate);
    } catch {
      // The next one is shorter.
    }
  }
  return undefined;
}

/** A string of several lines reads better as those lines, and long JSON with one value on each. */
export function readable(json: string): { text: string; isJsonString?: boolean } {
  const string = stringIn(json, json.endsWith('…'));
  if (string === undefined) return { text: laidOut(json) ?? json };
  if (/\n./.test(string)) return { text: string };
  const text = laidOut(string);
  return text ? { text, isJsonString: true } : { text: json };
}

const valueText = (value?: ShownValue): string =>
  !value ? '' : 'hidden' in value ? hiddenWords[value.hidden] : readable(value.text).text;

const importText = (value: ShownValue): string => ('hidden' in value ? '(sensitive value)' : value.text);

/** What is said beside the address, each with the code that follows it. */
export function factsOf(change: ShownChange): { words: string; code?: string }[] {
  const { deposed, replacement, imported, importId, importIdentity, movedFrom, reason, attributes } = change;
  const forcing = attributes.filter(({ forces }) => forces).map(({ path }) => path);
  const source = importId ?? importIdentity;
  return [
    deposed && { words: 'deposed object', code: deposed },
    forcing.length > 0 && { words: 'forced by', code: [...new Set(forcing)].join(', ') },
    replacement && { words: replacementWords[replacement] },
    imported && !source && { words: 'imported' },
    source && { words: importId ? 'imported from' : 'imported by identity', code: importText(source) },
    movedFrom && { words: 'moved from', code: movedFrom },
    reason && { words: reason },
  ].filter((fact) => typeof fact === 'object');
}

function attributeText({ path, before, after, forces, element, notes = [], diff = [] }: AttributeChange): string[] {
  const lines = diff.map((line) =>
    'omitted' in line
      ? omittedLines(line.kind, line.omitted)
      : `${line.at ?? ''} ${line.parts.map((part) => ('text' in part ? part.text : ` ${omittedCharacters(part.omitted, part.changed)} `)).join('')}`,
  );
  const marks = [
    forces ? forcesWords : '',
    element ? elementWords[element] : '',
    ...notes.map((note) => noteWords[note]),
  ];
  return [path || 'value', valueText(before), valueText(after), ...marks, ...lines];
}

export function emptyWords({ action }: ShownChange): string {
  if (action === 'import') return 'It is imported as it is.';
  return action === 'invoke' ? 'It has no configuration.' : 'No attribute changes.';
}

export const searchText = (change: ShownChange): string =>
  [
    actionLabel(change.action, change.deposed),
    change.address,
    change.warning && `Warning: ${change.warning}`,
    ...factsOf(change).flatMap(({ words, code }) => [words, code]),
    ...(change.attributes.length || change.omitted ? change.attributes.flatMap(attributeText) : [emptyWords(change)]),
  ].join(' ');

const symbols: Record<string, string> = { ' ': '·', '\t': '→', '\r': '␍' };

const symbolOf = (character: string) =>
  symbols[character] ?? `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`;

/** Characters that take no room, turn the text around or pass for a space, and all whitespace in a change that has nothing else. */
export const visible = (text: string, changed?: boolean) =>
  text.replace(changed && !text.trim() ? /\s/g : /[^\P{Cc}\t\n]|\p{Cf}|[^\P{Z} ]/gu, symbolOf);
