// A plan file holds the tokens, variables and backend settings that it was made with. Where those may have expired,
// the plan is made again just before the apply, and the fresh file is applied if its effect is the approved one.

import type { EnginePlan } from '../../engine/driver.ts';
import { readPlanJson } from '../../engine/formats/plan-json.ts';
import { isCredential } from '../../model/credentials.ts';
import type { ApplyJob } from '../../model/job.ts';
import { samePlan } from '../../plan/plan-id.ts';
import { sameVersion } from '../../plan/state/state-check.ts';
import { effectOf, frozenInputsOf } from '../changes/identity.ts';
import { withLockRecovery } from '../recovery/locks.ts';
import type { EngineServices } from '../services.ts';
import { planIdOf } from '../steps.ts';
import { place } from '../workspace/placed-files.ts';

export type Renewal =
  | { type: 'needless' }
  | { type: 'same'; fresh: EnginePlan }
  /** The saved file is what was approved, and may still work. `why` says why it may not. */
  | { type: 'differs'; why: string }
  | { type: 'unusable'; why: string };

async function expiredIn(services: EngineServices<ApplyJob>, saved: Buffer): Promise<keyof typeof reasons | undefined> {
  const { job } = services;
  const { frozen } = job.plan;
  if (!frozen) return (await earlierPlanMayExpire(services, saved)) ? 'reads' : undefined;
  const now = frozenInputsOf(job);
  if (frozen.values !== now.values) return 'values';
  if (frozen.backend !== now.backend) return 'backend';
  return job.aged && frozen.reads ? 'reads' : undefined;
}

/** The record of a plan that an earlier release made does not say what the file holds. */
async function earlierPlanMayExpire({ job, host, driver }: EngineServices<ApplyJob>, saved: Buffer): Promise<boolean> {
  const { plan, inputs } = job;
  if (plan.remote) return false;
  if (Object.keys(inputs.backendSettings ?? {}).some(isCredential)) return true;
  place(host, driver.files.plan, saved);
  return readPlanJson(await driver.show()).readsExpiring;
}

const reasons = {
  values: 'a variable or a mapped file is not the one that it was made with',
  backend: "the backend's credentials have been replaced",
  reads: 'what it has read may have expired',
};

export async function renewPlan(services: EngineServices<ApplyJob>, saved: Buffer): Promise<Renewal> {
  const { job, host, driver, timer } = services;
  const expired = await expiredIn(services, saved);
  if (!expired && !job.confirmWith) return { type: 'needless' };
  if (expired) host.log(`Making ${job.plan.id} again, since ${reasons[expired]}.`);
  const fresh = await withLockRecovery(services, () => driver.plan({ purpose: 'confirmation' }));
  if (fresh.mocked) return { type: 'unusable', why: 'a dependency has lost its outputs since it was made' };
  const content = readPlanJson(await timer.timed('show', driver.show));

  if (job.confirmWith || !expired) {
    const id = planIdOf(driver, 'again', job.confirmWith ?? '', content, fresh.state);
    if (samePlan(job.plan.id, id)) return { type: 'same', fresh };
    return { type: 'unusable', why: 'the infrastructure has changed since it was made' };
  }
  if (!sameVersion(job.plan.state, fresh.state))
    return { type: 'unusable', why: 'state has changed since it was made' };
  if (effectOf(job, content) === job.plan.effect) return { type: 'same', fresh };
  // The engine refuses a saved plan whose variables differ, and fails partway if a file that it reads does.
  if (expired === 'values') return { type: 'unusable', why: `${reasons.values}, and a fresh plan has other changes` };
  return { type: 'differs', why: reasons[expired] };
}
