// The steps that several kinds of job have in common. The jobs themselves are in jobs/.

import type { Driver, EnginePlan, InitOptions } from '../engine/driver.ts';
import { needsInit } from '../engine/formats/faults.ts';
import { type PlanContent, readPlanJson, type ShownPlan } from '../engine/formats/plan-json.ts';
import type { State } from '../engine/formats/state.ts';
import type { JobResult, PlanJob } from '../model/job.ts';
import { type BlobRef, fromPrivateBlob, toPrivateBlob } from '../model/records/blobs.ts';
import { planId } from '../plan/plan-id.ts';
import { canonicalJson } from '../support/json.ts';
import { dropGenerated, generatedCode, notingWrites } from './hooks/generated.ts';
import type { HookResults } from './hooks/hooks.ts';
import { hooksOf, noResults, runHooks } from './hooks/hooks.ts';
import type { EngineServices, Services } from './services.ts';
import { type CheckedOut, checkOut } from './workspace/checkout.ts';
import { placeEnvironmentFiles } from './workspace/environment.ts';

/** What a job that did not fail adds to its result. */
export type JobValue = Pick<JobResult, 'outcome' | 'warnings' | 'holds' | 'failedChecks' | 'compared' | 'outputs'>;

/** A plan, with its changes if it has any. */
export interface ReadPlan extends EnginePlan {
  content?: ShownPlan;
}

/** How many earlier secret values an object goes on masking. */
const rememberedSecrets = 200;

/** A secret that has been replaced is still in state, and so in the next plan. It returns what later jobs must mask. */
export async function recallSecrets({ job, host, output }: Services): Promise<BlobRef | undefined> {
  const own = output.secrets().length;
  const earlier = job.masks && (await host.blobs.get(job.masks));
  if (earlier) output.addSecrets(fromPrivateBlob(earlier));
  if (job.kind !== 'plan' || job.preview || !output.secrets().length) return undefined;
  const kept = output.secrets().slice(0, own + rememberedSecrets);
  return host.blobs.put('masks', toPrivateBlob(job.salt, kept));
}

export interface Prepared extends CheckedOut {
  /** Of the `before-init` hooks, with the files that they wrote and a hash of the code among those. */
  hooks: HookResults;
  generated: string[];
  generatedCode?: string;
}

/** Puts the source and the object's inputs into the working folder, and runs the `before-init` hooks unless told not to. */
export async function prepareFolder(services: EngineServices, withHooks = true): Promise<Prepared> {
  const { job, host, driver } = services;
  if (withHooks) dropGenerated(host);
  const prepared: Prepared = { ...(await checkOut(job.inputs, host, driver.files)), hooks: noResults, generated: [] };
  placeEnvironmentFiles(job.inputs, host);
  await driver.prepare(async () => {
    if (!withHooks || !hooksOf(job.inputs, 'before-init').length) return;
    const { result: hooks, written } = await notingWrites(host, () => runHooks(services, 'before-init'));
    Object.assign(prepared, { hooks, generated: written, generatedCode: generatedCode(host, job.inputs, written) });
  });
  return prepared;
}

export const initForPlan = ({ asked, versions }: PlanJob, { committedLock, generatedCode }: Prepared): InitOptions => ({
  lock: committedLock,
  generated: generatedCode,
  refresh: { asked, versions },
});

/** Does the work after `init`. If `init` was skipped and the engine finds its folder incomplete, both are repeated. */
export async function afterInit<T>(driver: Driver, options: InitOptions, work: () => Promise<T>): Promise<T> {
  const initialized = await driver.init(options);
  try {
    return await work();
  } catch (error) {
    if (initialized || !needsInit(error)) throw error;
    await driver.init({ ...options, force: true });
    return work();
  }
}

/** `show` starts the engine with all its providers, so it is skipped for a plan without changes. */
export async function showChanges({ driver, timer }: EngineServices, plan: EnginePlan): Promise<ShownPlan | undefined> {
  if (!plan.changes) return undefined;
  const json = await timer.timed('show', driver.show);
  return { ...readPlanJson(json), json };
}

export const planIdOf = (driver: Driver, ref: string, idKey: string, { digest }: PlanContent, state: State): string =>
  planId(ref, idKey, digest + canonicalJson(driver.installed().versions), state);
