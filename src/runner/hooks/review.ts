// What hooks and mocks add to a plan: verdicts beside those of the guardrails, and reports after its text.

import type { EnginePlan } from '../../engine/driver.ts';
import type { ShownPlan } from '../../engine/formats/plan-json.ts';
import type { GuardrailVerdict, Judgement } from '../../model/guardrails.ts';
import { mockVerdict } from '../../model/inputs/terragrunt.ts';
import type { PlanJob } from '../../model/job.ts';
import { describeVerdict } from '../../plan/describe.ts';
import type { Services } from '../services.ts';
import { runLateHooks } from './generated.ts';
import type { HookResults } from './hooks.ts';

export interface Review {
  guardrails?: Judgement;
  reports: HookResults['reports'];
  /** A hook has changed files that the plan was made with. */
  altered: boolean;
}

export async function reviewPlan(
  services: Services<PlanJob>,
  plan: EnginePlan & { content: ShownPlan },
  beforeInit: HookResults,
  judgement: Judgement | undefined,
): Promise<Review> {
  const afterPlan = await runLateHooks(services, 'after-plan', plan.content.json);
  const failures = [...beforeInit.failures, ...afterPlan.failures];
  const verdicts: GuardrailVerdict[] = failures.map(({ name, ...rest }) => ({ name: `hook ${name}`, ...rest }));
  // A preview is never applied anyway, and a pull request may well add a unit together with its dependency.
  if (plan.mocked)
    verdicts.push({
      name: mockVerdict,
      action: services.job.preview ? 'warn' : 'deny',
      message: services.output.redact(plan.mocked),
    });
  for (const verdict of verdicts) services.host.log(describeVerdict(verdict));
  return {
    guardrails: verdicts.length ? { ...judgement, verdicts: [...(judgement?.verdicts ?? []), ...verdicts] } : judgement,
    reports: [...beforeInit.reports, ...afterPlan.reports],
    altered: afterPlan.altered,
  };
}
