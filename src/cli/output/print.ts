// Results go to stdout; progress, hints and errors go to stderr.

import { StringDecoder } from 'node:string_decoder';
import { toJson } from '../../support/json.ts';
import { partsOf } from '../../support/large/bytes.ts';
import type { GlobalOptions } from '../options.ts';

/** Text from modules and manifests must not be able to move the cursor or rewrite what the terminal shows. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '');

export function print(text: string): void {
  process.stdout.write(`${printable(text).trimEnd()}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${printable(text).trimEnd()}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${toJson(value, 2)}\n`);
}

/** For commands that do not end: one document on each line. */
export function printJsonLine(value: unknown): void {
  process.stdout.write(`${toJson(value)}\n`);
}

export function printResult({ output }: GlobalOptions, json: unknown, text: () => string): void {
  if (output === 'json') printJson(json);
  else print(text());
}

/** A plan's text may have hundreds of megabytes, so it is never copied whole. */
function writeInParts(text: Buffer, convert: (part: string) => string): void {
  const decoder = new StringDecoder();
  for (const part of partsOf(text)) {
    const converted = Buffer.from(convert(decoder.write(part)));
    // What a pipe cannot take yet waits in memory, where a part of the text itself takes none.
    process.stdout.write(converted.equals(part) ? part : converted);
  }
}

/** A plan's text, with what comes before it and after it. */
export function printPlan(before: string, text: Buffer, after = ''): void {
  process.stdout.write(printable(before));
  writeInParts(text, printable);
  if (after.trim() || text.at(-1) !== 10) print(after);
}

/** In JSON, the text follows the other fields. */
export function printPlanResult(
  { output }: GlobalOptions,
  fields: object,
  ...plan: Parameters<typeof printPlan>
): void {
  if (output !== 'json') {
    printPlan(...plan);
    return;
  }
  const [, text] = plan;
  const end = '"\n}';
  process.stdout.write(toJson({ ...fields, text: '' }, 2).slice(0, -end.length));
  writeInParts(text, (part) => JSON.stringify(part).slice(1, -1));
  process.stdout.write(`${end}\n`);
}

export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\s*\n\s*/g, ' ')));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
