import type { RolloutItem } from '../../src/server/api/schemas.ts';
import { Counts } from '../components/badges.tsx';
import type { Look } from '../lib/standing.ts';

export const progressLooks: Record<RolloutItem['progress'], Look> = {
  previewing: { word: 'Previewing', tone: 'working' },
  waiting: { word: 'Waiting', tone: 'waiting' },
  forbidden: { word: 'Left out', tone: 'missing' },
  approved: { word: 'Approved', tone: 'working' },
  planning: { word: 'Planning', tone: 'working' },
  applying: { word: 'Applying', tone: 'working' },
  applied: { word: 'Applied', tone: 'applied' },
  unchanged: { word: 'Unchanged', tone: 'applied' },
  stopped: { word: 'Stopped', tone: 'hold' },
  failed: { word: 'Failed', tone: 'failed' },
  superseded: { word: 'Superseded', tone: 'superseded' },
  cancelled: { word: 'Cancelled', tone: 'cancelled' },
  expired: { word: 'Expired', tone: 'cancelled' },
  lapsed: { word: 'Not reached', tone: 'cancelled' },
};

export const certaintyWords: Record<RolloutItem['certainty'], string> = {
  exact: 'exact',
  partial: 'partly known',
  deferred: 'deferred',
};

/** It never says that there are no changes unless all was known. */
export function ItemCounts({ item: { counts, certainty } }: { item: RolloutItem }) {
  if (counts) return <Counts counts={counts} />;
  return <span class="muted">{certainty === 'exact' ? 'No changes' : 'Changes not known'}</span>;
}

export const mayBeApplied = ({ progress }: RolloutItem): boolean => progress !== 'forbidden';

export function totalOf(items: RolloutItem[]): NonNullable<RolloutItem['counts']> {
  const total: Record<string, number> = {};
  for (const [action, count] of items.filter(mayBeApplied).flatMap(({ counts = {} }) => Object.entries(counts)))
    total[action] = (total[action] ?? 0) + count;
  return total;
}
