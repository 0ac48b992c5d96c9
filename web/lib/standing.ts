import type { Standing } from '../../src/plan/status/classify.ts';
import type { FleetItem } from '../../src/server/api/schemas.ts';

/** From the most to the least urgent. */
export const standingWords: Record<Standing, string> = {
  lost: 'Lost',
  failed: 'Failed',
  drifted: 'Drifted',
  waiting: 'Waiting',
  working: 'Working',
  suspended: 'Suspended',
  ready: 'Ready',
};

export const standings = Object.keys(standingWords) as Standing[];

export const needsPerson = (standing: Standing): boolean => standings.indexOf(standing) <= standings.indexOf('waiting');

const { compare } = new Intl.Collator('en', { numeric: true });

export const byUrgency = (a: FleetItem, b: FleetItem): number =>
  standings.indexOf(a.standing) - standings.indexOf(b.standing) ||
  compare(a.namespace, b.namespace) ||
  compare(a.name, b.name);
