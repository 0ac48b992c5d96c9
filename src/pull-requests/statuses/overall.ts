// The commit statuses that a pull request or a merge group should have. None of this does I/O.
import { keyOf } from '../../model/objects.ts';
import { describeRow, isDenied, type Row } from '../comment/comment.ts';
import type { CommitStatus, MergeGroup } from '../forges/forge.ts';

/** What the objects that share a token have to say of a pull request's head. */
export interface Outcome {
  head: string;
  /** One for each affected object. */
  statuses: CommitStatus[];
  /** It has to be allowed before it is planned for all of them. */
  needsAllowing: boolean;
  /** How many of them cannot be planned before a dependency is applied. */
  deferred: number;
}

export const unaffected = (head: string): Outcome => ({ head, statuses: [], needsAllowing: false, deferred: 0 });

const states: Record<Row['state'], CommitStatus['state']> = {
  error: 'failure',
  'left-out': 'failure',
  untrusted: 'pending',
  planning: 'pending',
  suspended: 'pending',
  // No preview can be made before the merge, so anything else would block it for good.
  deferred: 'success',
  changes: 'success',
  'no-changes': 'success',
};

export const outcomeOf = (head: string, needsAllowing: boolean, rows: Row[]): Outcome => ({
  head,
  needsAllowing,
  deferred: rows.filter(({ state }) => state === 'deferred').length,
  statuses: rows.map((row) => ({
    context: `nigari/${keyOf(row.object)}`,
    state: isDenied(row) ? 'failure' : states[row.state],
    description: describeRow(row).slice(0, 140),
    url: row.url,
  })),
});

/** An undefined outcome is one that is not known yet. */
export function overallOf(outcomes: (Outcome | undefined)[]): Omit<CommitStatus, 'context'> {
  const statuses = outcomes.flatMap((outcome) => outcome?.statuses ?? []);
  const count = (state: string) =>
    new Set(statuses.filter((status) => status.state === state).map(({ context }) => context)).size;
  if (outcomes.some((outcome) => outcome?.needsAllowing))
    return { state: 'pending', description: 'Waits for a maintainer to allow this commit' };
  if (count('failure')) return { state: 'failure', description: `Plans failed: ${count('failure')}` };
  if (count('pending') || outcomes.includes(undefined)) return { state: 'pending', description: 'Planning' };
  const deferred = outcomes.reduce((sum, outcome) => sum + (outcome?.deferred ?? 0), 0);
  const note = deferred ? `, of which deferred: ${deferred}` : '';
  return { state: 'success', description: `Objects affected: ${count('success')}${note}` };
}

/** The pull requests that merging a group merges: its own, and those that are ahead of it in the queue. */
export function pullsIn(group: MergeGroup, all: MergeGroup[]): number[] {
  const chain = new Set([group]);
  for (const { base } of chain) {
    const ahead = all.find(({ commit }) => commit === base);
    if (ahead) chain.add(ahead);
  }
  return [...chain].map(({ pull }) => pull);
}
