// The hooks of an apply.

import type { ApplyJob } from '../../model/job.ts';
import type { HookFailure } from '../../model/records/hooks.ts';
import type { Bytes } from '../../support/large/bytes.ts';
import type { EngineServices } from '../services.ts';
import { place } from '../workspace/placed-files.ts';
import { runLateHooks } from './generated.ts';
import { type HookResults, hooksOf } from './hooks.ts';

/** A hook wants a person's approval before the apply. Nothing has been changed. */
export class HeldByHook extends Error {
  constructor(readonly failures: HookFailure[]) {
    super(failures.map(({ name, message }) => `The hook ${name} failed before the apply. ${message}`).join(' '));
  }
}

/** The plan as JSON, if a hook of the apply will want it. */
export async function planJsonForHooks(
  { job, host, driver, timer }: EngineServices<ApplyJob>,
  file: Buffer,
): Promise<Bytes | undefined> {
  const isWanted = hooksOf(job.inputs, 'before-apply').length || hooksOf(job.inputs, 'after-apply').length;
  if (!isWanted || job.plan.remote) return undefined;
  place(host, driver.files.plan, file);
  return timer.timed('show', driver.show);
}

/** It returns whether the hooks have changed code, or a file that was there. Those are removed, to be put back. */
export async function beforeApply(
  services: EngineServices<ApplyJob>,
  beforeInit: HookResults,
  planJson: Bytes | undefined,
): Promise<boolean> {
  const { job, output } = services;
  const result = await runLateHooks(services, 'before-apply', planJson);
  // A failure before `init` that held the plan was known to whoever approved it.
  const known = (job.plan.guardrails?.verdicts ?? []).map(({ name }) => name);
  const failures = [...beforeInit.failures.filter(({ name }) => !known.includes(`hook ${name}`)), ...result.failures];
  const holding = failures.filter(({ name, action }) => action === 'hold' && !job.overruled?.includes(name));
  if (holding.length) throw new HeldByHook(holding);
  for (const { name, message } of failures) output.log(`Warning: The hook ${name} failed. ${message}`);
  return result.altered;
}
