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

/** A badge's word, and the `is-` class that colours it. */
export interface Look {
  word: string;
  tone: string;
}

/** These reasons count as failed although nothing is broken, so they get a look of their own. */
const byReason: Record<string, Look> = {
  GuardrailDenied: { word: 'Denied', tone: 'deny' },
  Cancelled: { word: 'Cancelled', tone: 'cancelled' },
  ManifestMissing: { word: 'No manifest', tone: 'missing' },
};

export function lookOf({ standing, reason, unwatched }: FleetItem): Look {
  const own = standing === 'failed' ? byReason[reason] : undefined;
  if (unwatched && reason !== 'ManifestMissing') return { word: 'Not watched', tone: 'missing' };
  return own ?? { word: standingWords[standing], tone: standing };
}

/** An object without a controller comes last, since its status may be old. */
const rankOf = ({ standing, unwatched }: FleetItem) => (unwatched ? standings.length : standings.indexOf(standing));

export const waitsForDependency = ({ standing, reason }: FleetItem): boolean =>
  standing === 'waiting' && reason === 'DependencyNotReady';

/** One that waits for a dependency or a window needs nobody. */
export const needsPerson = (item: FleetItem): boolean =>
  rankOf(item) <= standings.indexOf('waiting') && !waitsForDependency(item) && item.reason !== 'OutsideWindow';

export const { compare: compareNames } = new Intl.Collator('en', { numeric: true });

export const byUrgency = (a: FleetItem, b: FleetItem): number =>
  rankOf(a) - rankOf(b) || compareNames(a.namespace, b.namespace) || compareNames(a.name, b.name);
