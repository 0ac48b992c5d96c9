// Tells the values in a readable plan from the addresses, attribute names and words of the engine around them.
import type { Span } from './decodings.ts';
import { type InCode, quoted } from './public-words.ts';

/** From such a line up to a diagnostic, all is in the engine's own layout. */
export const planHeading =
  /^(?:(?:OpenTofu|Terraform) (?:used the selected providers|will perform the following|planned the following)|Note: Objects have changed outside of|Changes to Outputs:|No changes\. )/;

const diagnostic = /^(?:\u2502 )?(?:Warning|Error): /;
const imported = '# (imported from ';
const marker = /^ *(?:(?:[-+~.]|[-+.]\/[-+.]|<=) +)?/;
const header = /^(?:resource|data|ephemeral|action) "[^"]*" "[^"]*" \{/;
const attribute = new RegExp(String.raw`^(${quoted}|[^\s"]+) += `);
const literals = new RegExp(String.raw`${quoted}|(?<![\w.-])-?\d[\d.e+-]*`, 'g');
const strings = new RegExp(quoted, 'g');

/** One value, in one or more parts of the text. A value that has several is made of their lines. */
export type Value = Span[];

export interface PlanParts {
  values: Value[];
  /** Keys of maps, objects and instances. They may come from the code as well as from a secret. */
  keys: Span[];
  /** Diagnostics, and all else whose layout is not known. */
  prose: Span[];
  /** Where the text has ended, if that is in the engine's own layout and between two values. */
  end?: PlanPlace;
}

export interface PlanPlace {
  /** Lines that are indented further than this are inside an attribute's value. */
  valueColumn: number;
}

/** The old and the new text of a heredoc, whose lines have their mark of change two columns in from its name. */
function heredoc(lines: { text: string; at: number }[], column: number): Value[] {
  const side = (without: string) =>
    lines.flatMap(({ text, at }): Span[] => {
      const mark = /^ *$/.test(text.slice(0, column + 2)) ? text.slice(column + 2, column + 4) : '';
      if (mark === without) return [];
      return [[at + (mark === '+ ' || mark === '- ' ? column + 4 : 0), at + text.length]];
    });
  const [before, after] = [side('+ '), side('- ')];
  return before.length === lines.length && after.length === lines.length ? [after] : [before, after];
}

/** `from` is for a text that goes on where another has ended. */
export function partsOfPlan(plan: string, from?: PlanPlace): PlanParts {
  const parts: PlanParts = { values: [], keys: [], prose: [] };
  let inPlan = Boolean(from);
  let valueColumn = from?.valueColumn ?? Number.POSITIVE_INFINITY;
  let open: { column: number; lines: { text: string; at: number }[] } | undefined;

  function readLine(line: string, at: number): void {
    const column = marker.exec(line)?.[0].length ?? 0;
    const rest = line.slice(column);
    const spansOf = (pattern: RegExp, from: number) =>
      [...rest.slice(from).matchAll(pattern)].map(({ 0: text, index }): Span => {
        const [start, quote] = [at + column + from + index, Number(text.startsWith('"'))];
        return [start + quote, start + text.length - quote];
      });
    // The ID is printed as it is, with any quotes in it.
    if (rest.startsWith(imported)) return void parts.values.push([[at + column + imported.length, at + line.length]]);
    if (rest.startsWith('# ') || !column) {
      for (const span of spansOf(strings, 0))
        if (plan[span[0] - 2] === '[') parts.keys.push(span);
        else parts.values.push([span]);
      return;
    }
    if (column <= valueColumn) valueColumn = Number.POSITIVE_INFINITY;
    if (header.test(rest)) return;
    const [start = '', name = ''] = attribute.exec(rest) ?? [];
    const quote = Number(name.startsWith('"'));
    if (quote || (name && column > valueColumn))
      parts.keys.push([at + column + quote, at + column + name.length - quote]);
    if (name) valueColumn = Math.min(valueColumn, column);
    for (const span of spansOf(literals, start.length)) parts.values.push([span]);
    if (/<<-?EOT(?: # .*)?$/.test(rest.replace(strings, ''))) open = { column, lines: [] };
  }

  let at = 0;
  for (const line of plan.split('\n')) {
    const closes = open && /^ *EOT/.test(line) && line.indexOf('EOT') <= open.column;
    if (open && !closes) open.lines.push({ text: line, at });
    else {
      if (open) parts.values.push(...heredoc(open.lines, open.column));
      open = undefined;
      inPlan = planHeading.test(line) || (inPlan && !diagnostic.test(line));
      const last = parts.prose.at(-1);
      if (inPlan) readLine(line, at);
      else if (last?.[1] === at - 1) last[1] = at + line.length;
      else parts.prose.push([at, at + line.length]);
    }
    at += line.length + 1;
  }
  if (open) parts.values.push(...heredoc(open.lines, open.column));
  return inPlan && !open ? { ...parts, end: { valueColumn } } : parts;
}

/** Where secrets stand in the values and keys. They are searched as one text, which takes far less time than each alone. */
export function secretsInValues(
  plan: string,
  { values, keys }: PlanParts,
  find: (text: string) => Span[],
  inCode: InCode,
): Span[] {
  const pieces = [
    ...values.flatMap((value) =>
      value.map((span, index) => ({ span, end: value[index + 1] ? '\n' : '\0\n', key: false })),
    ),
    ...keys.map((span) => ({ span, end: '\0\n', key: true })),
  ];
  const found = find(pieces.map(({ span, end }) => plan.slice(...span) + end).join(''));
  const spans: Span[] = [];
  let [offset, next] = [0, 0];
  for (const { span, end, key } of pieces) {
    const length = span[1] - span[0];
    while ((found[next]?.[1] ?? Number.POSITIVE_INFINITY) <= offset) next += 1;
    for (let index = next; (found[index]?.[0] ?? Number.POSITIVE_INFINITY) < offset + length; index += 1) {
      const [from = 0, to = 0] = found[index] ?? [];
      const text = plan.slice(...span);
      // A secret that goes on from the line before leaves this one's indentation.
      const start = from < offset ? text.length - text.trimStart().length : from - offset;
      if (!key || !inCode(text)) spans.push([span[0] + start, span[0] + Math.min(to - offset, length)]);
    }
    offset += length + end.length;
  }
  return spans;
}
