// What a plan shows about outputs that have turned sensitive since they were stored.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Diagnostic, EngineError } from '../../engine/formats/diagnostics.ts';
import { unmarkedOutputs } from '../../engine/formats/faults.ts';
import type { PlanContent } from '../../engine/formats/plan-json.ts';
import { holdsSecret } from '../../masking/values.ts';
import { everyOutput, type PlanJob } from '../../model/job.ts';
import { isHidden } from '../../plan/ledger/hidden-outputs.ts';
import { isMarked, leavesOf } from '../../support/json.ts';
import type { EngineServices, Services } from '../services.ts';

export function reportSensitiveOutputs({ output, report }: Services, { outputs }: PlanContent): void {
  const masks = output.masks();
  const names = outputs.flatMap(({ name, sensitive, change }) =>
    sensitive || isMarked(change.after_sensitive) || holdsSecret([change.before, change.after], masks) ? name : [],
  );
  if (names.length) report.add({ sensitiveOutputs: names });
}

/** The engine refuses to plan an output that has a sensitive value and no mark, and gives only its line. */
export function reportRefusedOutputs({ driver, report }: EngineServices, error: unknown): void {
  const refusals = error instanceof EngineError ? unmarkedOutputs(error.diagnostics) : [];
  if (refusals.length) report.add({ sensitiveOutputs: refusals.map((each) => outputAt(driver.files.module, each)) });
}

function outputAt(moduleDir: string, { file, line }: Diagnostic): string {
  const path = file && join(moduleDir, file);
  const text = path && line && existsSync(path) ? readFileSync(path, 'utf8').split('\n')[line - 1] : undefined;
  return /^\s*output\s+"?([\w-]+)["\s{]/.exec(text ?? '')?.[1] ?? everyOutput;
}

/** The engine shows the old value of a hidden output that the plan removes, or changes without a mark. */
export function maskHiddenOutputs({ job, output }: Services<PlanJob>, { outputs }: PlanContent): void {
  const values = outputs.flatMap(({ name, change }) =>
    isHidden(job, name) && change.actions[0] !== 'no-op' && !isMarked(change.before_sensitive)
      ? leavesOf(change.before)
      : [],
  );
  if (values.length) output.addSecrets(values);
}
