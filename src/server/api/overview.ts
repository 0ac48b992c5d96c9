import type { CommandWriter, Details } from '../../client/client.ts';
import { waitingRun } from '../../client/details.ts';
import { explanationJson } from '../../client/explanation.ts';
import { latestTitles } from '../../client/jobs.ts';
import { replanOf } from '../../client/replan.ts';
import { timestamp } from '../../support/time.ts';
import type { Visitor } from '../console-home.ts';
import { checksOf } from './estate/checks.ts';
import type { Overview } from './schemas.ts';

export async function overviewOf(
  { may, reader }: Visitor,
  details: Details,
  command: CommandWriter,
): Promise<Overview> {
  const { object, resource, ledger } = details;
  const { claim, previews = [] } = ledger;
  const [approve, edit, readPlans] = await Promise.all([
    may('approve', object),
    may('edit', object),
    may('readPlans', object),
  ]);
  return {
    resource,
    explanation: await explanationJson(reader, details, command),
    waitingPlan: waitingRun(details)?.plan.id,
    running: claim && { kind: claim.kind, job: claim.id, startedAt: timestamp(claim.startedAt) },
    watched: await reader.attended(object),
    replan: replanOf(details),
    jobs: latestTitles(details),
    checks: checksOf(details),
    previews: previews.map(({ pull, commit, plan, error, certainty }) => ({
      pull,
      commit,
      counts: plan?.summary.counts,
      error,
      certainty,
    })),
    can: { approve, edit, readPlans },
  };
}
