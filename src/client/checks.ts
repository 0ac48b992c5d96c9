import { mockVerdict } from '../model/inputs/terragrunt.ts';
import { isGuardrail } from '../plan/describe.ts';
import type { Details } from './client.ts';

/** The hooks that have failed: at the waiting or the last applied plan, and after the last apply. */
export function failedHooksOf({ resource, ledger }: Details) {
  const ofPlan = (resource.status?.guardrails ?? []).filter(({ name }) => !isGuardrail(name) && name !== mockVerdict);
  return [
    ...ofPlan.map((verdict) => ({ ...verdict, after: 'plan' as const })),
    ...(ledger.afterApply ?? []).map((failure) => ({
      ...failure,
      name: `hook ${failure.name}`,
      after: 'apply' as const,
    })),
  ];
}
