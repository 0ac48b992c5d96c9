// Results go to stdout; progress, hints and errors go to stderr.
import { toJson } from '../../support/json.ts';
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
