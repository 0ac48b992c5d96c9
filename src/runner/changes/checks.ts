// Everything that may warn of a plan, or hold it. It also runs for a plan without changes.

import type { PlanJob } from '../../model/job.ts';
import { checkEngine } from '../engine/check.ts';
import type { EngineServices } from '../services.ts';
import type { Prepared, ReadPlan } from '../steps.ts';
import { checkEmptyModule, checkOmittedFiles } from './accidents.ts';
import { checkProtectPatterns } from './judge.ts';
import { checkProviderLock } from './provider-lock.ts';
import { hold, publish, type Remark, warning } from './remarks.ts';

export async function checkPlan(
  services: EngineServices<PlanJob>,
  { committedLock, hooks }: Prepared,
  { state, content }: ReadPlan,
): Promise<Remark[]> {
  const { job, driver } = services;
  const engineChange = await checkEngine(services, state);
  return publish(services, [
    ...(job.inputs.warnings ?? []).map(warning),
    // A plan without changes cannot be held.
    ...(engineChange ? [content ? hold(engineChange) : warning(engineChange)] : []),
    // A plan with changes has the failed hooks among its verdicts.
    ...(content ? [] : hooks.failures.map(({ name, message }) => warning(`The hook ${name} failed. ${message}`))),
    ...checkProviderLock(job, committedLock, driver.installed().lock),
    ...checkProtectPatterns(job, state, content),
    ...checkReplacements(job, content),
    ...(content ? [...checkOmittedFiles(job.inputs, content), ...checkEmptyModule(job.inputs, state, content)] : []),
  ]);
}

/** The engine says nothing of an address to replace that state does not hold, or that the targets leave out. */
function checkReplacements({ inputs: { replace = [] } }: PlanJob, content: ReadPlan['content']): Remark[] {
  const isReplaced = (wanted: string) =>
    content?.changes.some(({ action, address }) => action === 'replace' && address === wanted);
  return replace
    .filter((address) => !isReplaced(address))
    .map((address) =>
      warning(`The plan does not replace ${address}. Check that state holds it, and that no target leaves it out.`),
    );
}
