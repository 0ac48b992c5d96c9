// A merge queue asks for the required statuses on commits of its own. Those are not planned: nobody would read the plan,
// and a merge approves only what its pull request showed. They get the result of their pull requests, and say so.
import type { RepositoryContext } from '../context.ts';
import type { CommitStatus, MergeGroup } from '../forges/forge.ts';
import { type Outcome, overallOf, pullsIn } from './overall.ts';
import { createStatusWriter, type StatusWriter } from './writer.ts';

/** The outcomes for an open pull request, this token's first. Nothing, if it is not open or is for another branch. */
type OutcomesOf = (pull: number) => (Outcome | undefined)[] | undefined;

export function followMergeQueue({ forge, statusContext }: RepositoryContext, outcomesOf: OutcomesOf) {
  let groups: MergeGroup[] = [];
  let writers = new Map<string, StatusWriter>();

  function statusesFor(group: MergeGroup): CommitStatus[] {
    const outcomes = outcomesOf(group.pull);
    if (!outcomes) return [];
    // A queue can be set to merge all that is ahead of a group that passes.
    const overall = overallOf(pullsIn(group, groups).flatMap((pull) => outcomesOf(pull) ?? []));
    return [...(outcomes[0]?.statuses ?? []), { context: statusContext, ...overall }].map((status) => ({
      ...status,
      description: `As previewed before the queue. ${status.description}`.slice(0, 140),
    }));
  }

  return async function sync(polled: boolean): Promise<void> {
    if (polled) groups = (await forge.mergeGroups?.()) ?? [];
    writers = new Map(groups.map(({ commit }) => [commit, writers.get(commit) ?? createStatusWriter()]));
    for (const group of groups) await writers.get(group.commit)?.write(group.statuses, statusesFor(group));
  };
}
