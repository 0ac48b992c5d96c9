// Everything that may warn of a plan, or hold it. It also runs for a plan without changes.

import type { PlanContent } from '../../engine/formats/plan-json.ts';
import type { State } from '../../engine/formats/state.ts';
import type { Context } from '../context.ts';
import { checkEngine } from '../engine-check.ts';
import { warn } from '../warnings.ts';
import type { Prepared } from '../workspace/prepare.ts';
import { checkEmptyModule, checkOmittedFiles } from './accidents.ts';
import { checkProtectPatterns } from './judge.ts';
import { checkProviderLock } from './provider-lock.ts';

export async function checkPlan(context: Context, { committedLock }: Prepared, state: State, plan?: PlanContent) {
  for (const warning of context.job.inputs.warnings ?? []) warn(context, warning);
  await checkEngine(context, state, Boolean(plan));
  checkProviderLock(context, committedLock);
  checkProtectPatterns(context, state, plan);
  checkOmittedFiles(context, plan);
  if (plan) checkEmptyModule(context, state, plan);
}
