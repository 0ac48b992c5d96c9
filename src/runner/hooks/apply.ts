// The hooks of an apply.

import * as fs from 'node:fs';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ApplyJob } from '../../model/job.ts';
import { isCode } from '../../model/module.ts';
import type { HookFailure } from '../../model/records/hooks.ts';
import type { RunnerHost } from '../host.ts';
import type { EngineServices } from '../services.ts';
import { place } from '../workspace/placed-files.ts';
import { sourceFilesIn, workdirOf, writtenSince } from '../workspace/workdir.ts';
import { notingWrites } from './generated.ts';
import type { HookResults } from './hooks.ts';
import { hooksOf, noResults, runHooks } from './hooks.ts';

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
): Promise<string | undefined> {
  const isWanted = hooksOf(job.inputs, 'before-apply').length || hooksOf(job.inputs, 'after-apply').length;
  if (!isWanted || job.plan.remote) return undefined;
  place(host, driver.files.plan, file);
  return timer.timed('show', driver.show);
}

/** It returns whether the hooks have changed code, or a file that was there. Those are removed, to be put back. */
export async function beforeApply(
  services: EngineServices<ApplyJob>,
  beforeInit: HookResults,
  planJson: string | undefined,
): Promise<boolean> {
  const { job, host, output } = services;
  const hasHooks = hooksOf(job.inputs, 'before-apply').length > 0;
  const existing = hasHooks ? filesIn(host) : [];
  const { result, written } = hasHooks
    ? await notingWrites(host, () => runHooks(services, 'before-apply', planJson))
    : { result: noResults, written: [] };
  // A failure before `init` that held the plan was known to whoever approved it.
  const known = (job.plan.guardrails?.verdicts ?? []).map(({ name }) => name);
  const failures = [...beforeInit.failures.filter(({ name }) => !known.includes(`hook ${name}`)), ...result.failures];
  const holding = failures.filter(({ name, action }) => action === 'hold' && !job.overruled?.includes(name));
  if (holding.length) throw new HeldByHook(holding);
  for (const { name, message } of failures) output.log(`Warning: The hook ${name} failed. ${message}`);
  const altered = written.filter((path) => isCode(path) || existing.includes(path));
  for (const path of altered) rmSync(join(host.workDir, path), { force: true });
  const isRemoved = existing.some((path) => !fs.lstatSync(join(host.workDir, path), { throwIfNoEntry: false }));
  return altered.length > 0 || isRemoved;
}

/** Those of the source, and those that were written before. */
const filesIn = (host: RunnerHost): string[] => [
  ...sourceFilesIn(workdirOf(host)),
  ...writtenSince(workdirOf(host), 0),
];
