// Applies a saved plan, and checks that state holds what it made.

import { existsSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import type { PlanToApply } from '../../engine/driver.ts';
import { EngineError, formatDiagnostics, NotStarted } from '../../engine/formats/diagnostics.ts';
import {
  couldNotLock,
  couldNotReadState,
  isStalePlan,
  needsInit,
  providerRefused,
} from '../../engine/formats/faults.ts';
import { isCode } from '../../model/inputs/module.ts';
import type { ApplyJob } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import type { HookFailure } from '../../model/records/hooks.ts';
import { sameVersion } from '../../plan/state/state-check.ts';
import { publishChecks } from '../changes/failed-checks.ts';
import { isPastLockFile } from '../changes/provider-lock.ts';
import { runningEngine } from '../engine/check.ts';
import { FailedPartway } from '../failure.ts';
import { beforeApply, HeldByHook, planJsonForHooks } from '../hooks/apply.ts';
import { runLateHooks } from '../hooks/generated.ts';
import { saveOutputs } from '../output/outputs.ts';
import { indexState } from '../output/resource-index.ts';
import { withLockRecovery } from '../recovery/locks.ts';
import { lostFailure, reportSuspects } from '../recovery/lost/doubt.ts';
import { afterFailedApply } from '../recovery/lost/failed-apply.ts';
import { openJournal } from '../recovery/lost/journal.ts';
import { hasSnapshot, recordStateAfterApply, takeSnapshot } from '../recovery/snapshots.ts';
import { keepUnsavedState, unsavedState } from '../recovery/unsaved-state.ts';
import type { EngineServices } from '../services.ts';
import type { Prepared } from '../steps.ts';
import { type JobValue, prepareFolder } from '../steps.ts';
import { type Unpacked, unpackAttachments } from '../workspace/attachments.ts';
import { SourceGone } from '../workspace/checkout.ts';
import { place } from '../workspace/placed-files.ts';
import { madeElsewhere } from '../workspace/plan-folders.ts';
import { renewPlan } from './renew-plan.ts';

type ApplyServices = EngineServices<ApplyJob>;

/** The saved plan cannot be applied. Nothing has been changed, so its approval is not used up. */
class UnusablePlan extends Error {}

const stateOrProvidersChanged = 'state or providers have changed since it was made';

export async function runApply(services: ApplyServices): Promise<JobValue> {
  try {
    const { file, attachments } = await loadPlan(services);
    const { hooks } = await restoreFolder(services, attachments);
    const planJson = await planJsonForHooks(services, file).catch(unlessStale);
    if (await beforeApply(services, hooks, planJson)) {
      services.host.log('A hook has changed files that the plan was made with. They are put back.');
      await restoreFolder(services, attachments, false);
    }
    const chosen = await choosePlan(services, file, attachments);
    const journal = await beginApply(services, chosen.file);
    const late = await applyPlan(services, chosen, attachments, journal);
    const { settled, failedChecks } = await verifyState(services, attachments).catch(failPartway);
    const { failures } = await runLateHooks(services, 'after-apply', planJson).catch(failPartway);
    const afterApply = [...late, ...failures];
    return {
      outcome: { type: 'applied', ...settled, afterApply: afterApply.length ? afterApply : undefined },
      failedChecks,
    };
  } catch (error) {
    if (error instanceof HeldByHook)
      return { outcome: { type: 'held', message: error.message, hooks: error.failures.map(({ name }) => name) } };
    if (!(error instanceof UnusablePlan)) throw error;
    const message = services.output.redact(`The saved plan cannot be applied: ${error.message}.`);
    services.host.log(message);
    return { outcome: { type: 'stale', message } };
  }
}

function unlessStale(error: unknown): never {
  throw error instanceof EngineError && isStalePlan(error) ? new UnusablePlan(stateOrProvidersChanged) : error;
}

function failPartway(cause: unknown): never {
  throw new FailedPartway(cause);
}

async function loadPlan({ job: { plan, inputs }, host }: ApplyServices) {
  const [file, archive] = await Promise.all([host.blobs.get(plan.file), host.blobs.get(plan.attachments)]);
  if (!file || !archive) throw new UnusablePlan('it is gone or has been altered');
  if (madeElsewhere(host, inputs, plan, file))
    throw new UnusablePlan('the data folder has moved since it was made, and the plan holds its path');
  const attachments = unpackAttachments(archive);
  return { file, attachments };
}

/** Makes the working folder as it was at the end of the plan. */
async function restoreFolder(services: ApplyServices, attachments: Unpacked, withHooks = true): Promise<Prepared> {
  const { job, host, driver } = services;
  const prepared = await prepareFolder(services, withHooks).catch((error: unknown) => {
    throw error instanceof SourceGone
      ? new UnusablePlan('the revision that it was made from is no longer stored')
      : error;
  });
  await keepUnsavedState(services);
  if (unsavedState(services)) throw new UnusablePlan('an earlier apply has left state that is not saved');
  attachments.restore(host, driver);
  // The plan's own generated files are in place. Others that the hooks have written this time are not part of it.
  const isExtra = (path: string) => isCode(path) && !attachments.files.some((kept) => kept.path === path);
  for (const path of prepared.generated.filter(isExtra)) rmSync(join(host.workDir, path), { force: true });
  await driver.init({ lock: attachments.lock, exact: true, generated: prepared.generatedCode });
  if (isPastLockFile(job, prepared.committedLock, driver.installed().lock))
    throw new UnusablePlan(stateOrProvidersChanged);
  return prepared;
}

interface ChosenPlan extends PlanToApply {
  file: Buffer;
  /** Why the file may be of no use, if it is the saved one and could not be renewed. */
  outdated?: string;
}

/** The saved plan, or a fresh one with the same effect. The folder then has the files that this one has written. */
async function choosePlan(services: ApplyServices, file: Buffer, attachments: Unpacked): Promise<ChosenPlan> {
  const { job, host, driver } = services;
  const renewal = await renewPlan(services, file);
  if (renewal.type === 'same') return { ...job.plan, file: renewal.fresh.file, remote: renewal.fresh.remote };
  if (renewal.type === 'unusable') throw new UnusablePlan(renewal.why);
  if (renewal.type === 'differs') {
    host.log('The fresh plan differs from the approved one, so the approved one is applied as it was saved.');
    attachments.restore(host, driver);
  }
  const missing = attachments.missing();
  if (missing) throw new UnusablePlan(`${missing}, which the plan wrote, is gone or has changed`);
  return { ...job.plan, file, outdated: renewal.type === 'differs' ? renewal.why : undefined };
}

/** Takes a snapshot of state, and records durably that the apply begins. It returns the file for the engine's output. */
async function beginApply(services: ApplyServices, file: Buffer): Promise<string | undefined> {
  const { job, host, driver, report, timer, signal } = services;
  const { plan } = job;
  place(host, driver.files.plan, file);
  const journal = plan.remote ? undefined : openJournal(host, job.id, plan.summary);
  requireDiskSpace(driver.files.module, file.length);
  if (plan.state.lineage && !hasSnapshot(services, plan.state)) {
    await timer.timed('snapshot', async () => takeSnapshot(services, await driver.state.read(), `before ${plan.id}`));
    await report.save();
  }
  signal.throwIfAborted();
  await host.beginApply();
  report.add({ engine: runningEngine(job.inputs) });
  return journal;
}

/** State that does not fit on the disk is lost, and with it all that the apply made. */
function requireDiskSpace(folder: string, planBytes: number): void {
  const { bavail, bsize, blocks } = statfsSync(folder);
  if (blocks && bavail * bsize < 2 ** 20 + 20 * planBytes)
    throw new Failure('TFExecApplyFailed', `The disk of ${folder} is too full to begin an apply.`);
}

/** It returns the failure of a Terragrunt hook that ran after the apply. */
async function applyPlan(
  services: ApplyServices,
  plan: ChosenPlan,
  attachments: Unpacked,
  journal: string | undefined,
): Promise<HookFailure[]> {
  const { driver, output, timer } = services;
  let changing = false;
  const onChange = () => {
    changing = true;
  };
  const late: HookFailure[] = [];
  const onLateFailure = (message: string) =>
    late.push({ name: 'of Terragrunt', action: 'deny', message: output.redact(message).slice(0, 1000) });
  const apply = () => driver.apply(plan, { onLine: output.log, onChange, onLateFailure, journal });
  try {
    await timer.timed('apply', () => withLockRecovery(services, apply));
    return late;
  } catch (error) {
    // These are refusals: the engine has touched nothing, so the approval is not used up.
    if (!changing && error instanceof EngineError) {
      if (isStalePlan(error)) throw new UnusablePlan(stateOrProvidersChanged);
      if (needsInit(error)) throw new UnusablePlan('the working folder is incomplete');
      if (plan.remote || couldNotLock(error) || error instanceof NotStarted) throw error;
      if (await wasShutOut(services, error)) {
        if (!plan.outdated) throw error;
        output.log(`Error: ${formatDiagnostics(error.diagnostics, services.job.inputs.dir)}`);
        throw new UnusablePlan(`${plan.outdated}, and a fresh plan has other changes`);
      }
    }
    failPartway(await afterFailedApply(services, attachments, error).catch(failPartway));
  }
}

/** Whether the backend or a provider turned the engine away, and state is still as the plan found it. */
async function wasShutOut({ job, driver }: ApplyServices, error: EngineError): Promise<boolean> {
  if (!error.explained || existsSync(driver.files.unsavedState)) return false;
  if (couldNotReadState(error)) return true;
  const state = providerRefused(error) && (await driver.state.read().catch(() => undefined));
  return state ? sameVersion(job.plan.state, state) : false;
}

async function verifyState(services: ApplyServices, { expected }: Unpacked) {
  const state = await services.timer.timed('outputs', () => recordStateAfterApply(services));
  // The apply's result must be recorded even if its index cannot be stored.
  await indexState(services, state).catch(() => services.output.log('Warning: Its resources were not indexed.'));
  const lost = expected.filter((address) => !state.holds(address)).map((address) => ({ address }));
  await reportSuspects(services, lost, lost);
  const settled = await saveOutputs(services, state);
  // A lost resource or a hook may yet fail the job.
  services.report.add({ stateOutputs: { blob: settled.outputs.blob } });
  if (lost.length) throw lostFailure(services, lost, 'The apply itself succeeded.');
  const failedChecks = publishChecks(services, state.failedChecks);
  return { settled, failedChecks };
}
