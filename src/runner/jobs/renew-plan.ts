// A plan file holds the tokens, variables and backend settings that it was made with. Where those may have expired,
// the plan is made again just before the apply, and the fresh file is applied if its effect is the approved one.
import type { EnginePlan } from '../../engine/driver.ts';
import { readPlanJson } from '../../engine/formats/plan-json.ts';
import type { ApplyJob } from '../../model/job.ts';
import { samePlan } from '../../plan/plan-id.ts';
import { effectOf, frozenInputsOf } from '../changes/identity.ts';
import { withLockRecovery } from '../recovery/locks.ts';
import { sameVersion } from '../recovery/snapshots.ts';
import type { EngineServices } from '../services.ts';
import { planIdOf } from '../steps.ts';

export type Renewal = { type: 'needless' } | { type: 'same'; fresh: EnginePlan } | { type: 'differs' };

function whyAgain(job: ApplyJob): string | undefined {
  const { frozen } = job.plan;
  if (!frozen) return job.aged ? 'it has waited, and may hold a token that has expired' : undefined;
  if (frozen.inputs !== frozenInputsOf(job)) return 'it holds credentials that have been replaced';
  return frozen.reads && job.aged ? 'what it has read may have expired' : undefined;
}

export async function renewPlan(services: EngineServices<ApplyJob>): Promise<Renewal> {
  const { job, host, driver, timer } = services;
  const why = whyAgain(job);
  if (!why && !job.confirmWith) return { type: 'needless' };
  if (why) host.log(`Making ${job.plan.id} again, since ${why}.`);
  const fresh = await withLockRecovery(services, () => driver.plan({ purpose: 'confirmation' }));
  const content = readPlanJson(await timer.timed('show', driver.show));
  const isSame = job.confirmWith
    ? samePlan(job.plan.id, planIdOf(driver, 'again', job.confirmWith, content, fresh.state))
    : effectOf(job, content) === job.plan.effect && sameVersion(job.plan.state, fresh.state);
  return isSame ? { type: 'same', fresh } : { type: 'differs' };
}
