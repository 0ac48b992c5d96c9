// What the reader of a plan has to know besides its changes.

import type { JobResult } from '../../model/job.ts';
import type { Services } from '../services.ts';

export interface Remark {
  /** A `hold` has the plan wait for approval of its ID, even under `auto`. A `note` only goes to the log. */
  kind: 'hold' | 'warning' | 'note';
  text: string;
}

export const hold = (text: string): Remark => ({ kind: 'hold', text });
export const warning = (text: string): Remark => ({ kind: 'warning', text });

/** They are part of records and of status, which have to fit in one Kubernetes object. */
const limits = { count: 10, length: 1000 };

const textsOf = (remarks: Remark[], wanted: Remark['kind']) => [
  ...new Set(remarks.flatMap(({ kind, text }) => (kind === wanted ? text : []))),
];

/** Redacts and shortens the remarks, and logs the notes and warnings among them. */
export function publish({ host, output }: Services, remarks: Remark[]): Remark[] {
  const shown = remarks.map(({ kind, text }) => ({ kind, text: output.redact(text).slice(0, limits.length) }));
  for (const text of textsOf(shown, 'note')) host.log(text);
  for (const text of textsOf(shown, 'warning')) host.log(`Warning: ${text}`);
  return shown;
}

export function warningsAndHolds(published: Remark[]): Pick<JobResult, 'warnings' | 'holds'> {
  const [all, holds] = [textsOf(published, 'warning'), textsOf(published, 'hold')];
  const warnings = all.slice(0, limits.count);
  if (all.length > warnings.length) warnings.push(`The log has ${all.length - warnings.length} more warnings.`);
  return { warnings: warnings.length ? warnings : undefined, holds: holds.length ? holds : undefined };
}

export const warningsIn = (published: Remark[]): string[] => textsOf(published, 'warning');
