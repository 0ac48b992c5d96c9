import { table } from '../src/cli/output/print.ts';
import { type Row, rounded, type Spread } from './measure.ts';

export interface Report {
  machine: string;
  rounds: number;
  rows: Row[];
}

const isMet = ({ nigari, limit }: Row) => (limit === undefined ? undefined : nigari.median <= limit);

export function asJson({ rows, ...rest }: Report): string {
  // `limitMs` is the same figure under its first name.
  return JSON.stringify(
    { ...rest, rows: rows.map((row) => ({ ...row, limitMs: row.limit, met: isMet(row) })) },
    null,
    2,
  );
}

const show = (figure?: Spread) => {
  if (!figure) return '-';
  return figure.min === figure.max ? String(figure.median) : `${figure.median} (${figure.min}–${figure.max})`;
};

export function asTable({ machine, rows }: Report): string {
  const lines = rows.map((row) => [
    row.work,
    row.unit,
    show(row.nigari),
    show(row.baseline),
    ...(row.limit === undefined ? ['-', '-'] : [String(rounded(row.limit)), isMet(row) ? 'met' : 'MISSED']),
    row.goal,
  ]);
  const profiles = rows.flatMap(({ work, profile }) =>
    profile
      ? `${work}, in ms: ${Object.entries(profile)
          .map((part) => part.join(' '))
          .join(', ')}`
      : [],
  );
  const header = ['WORK', 'UNIT', 'NIGARI', 'BARE', 'LIMIT', 'RESULT', 'GOAL'];
  return [`${machine}. Median (least–most).`, table([header, ...lines]), ...profiles].join('\n\n');
}
