import type { PlanContent, ShownPlan } from '../../engine/formats/plan-json.ts';
import type { State } from '../../engine/formats/state.ts';
import type { Redact } from '../../masking/masks.ts';
import type { GuardrailVerdict, Judgement } from '../../model/guardrails.ts';
import type { JobInputs, PlanJob } from '../../model/job.ts';
import { isExcludedByDefault } from '../../source/flux/exclusions.ts';
import { endsResource, judge } from './judge.ts';
import { hold, type Remark } from './remarks.ts';

const noLongerDeclared = ['delete_because_no_resource_config', 'delete_because_no_module'];

export function checkEmptyModule({ destroy }: JobInputs, state: State, { changes, expected }: PlanContent): Remark[] {
  const gone = changes.filter(({ reason = '' }) => noLongerDeclared.includes(reason));
  if (destroy || expected.length || !gone.length || gone.length < state.ids.size) return [];
  return [hold('The module has become empty, so this destroys everything. To do that on purpose, set spec.destroy.')];
}

/** Holds a destructive plan that the guardrails would have stopped, had the same edit not changed them. */
export async function checkFormerGuardrails(
  { formerGuardrails: former }: PlanJob,
  plan: ShownPlan,
  now: Judgement | undefined,
  redact: Redact,
): Promise<Remark[]> {
  if (!former || !plan.changes.some(endsResource)) return [];
  const stopping = (verdicts: GuardrailVerdict[] = []) =>
    verdicts.flatMap(({ name, action }) => (action === 'warn' ? [] : name));
  const before = await judge(former, plan, redact);
  const removed = stopping(before.verdicts).filter((name) => !stopping(now?.verdicts).includes(name));
  if ((before.approvals ?? 0) > (now?.approvals ?? 0)) removed.push('approvals');
  if (!removed.length) return [];
  return [
    hold(`The edit that led to this destructive plan also removed the guardrail against it: ${removed.join(', ')}.`),
  ];
}

const keysOf = (address: string) => [...address.matchAll(/\["((?:[^"\\]|\\.)+)"\]/g)].map(([, key = '']) => key);

/**
 * Holds a plan that destroys an instance whose key names a file that this source cannot hold. A module that lists a
 * folder gets no error for a file that the source left out: it destroys that file's resource.
 */
export function checkOmittedFiles({ omissions, defaultExclusions, destroy }: JobInputs, plan: PlanContent): Remark[] {
  if (destroy || !defaultExclusions) return [];
  const lost = plan.changes.find(
    ({ action, address, reason }) =>
      action === 'delete' &&
      (reason === 'delete_because_each_key' || reason === 'delete_because_no_module') &&
      keysOf(address).some((key) => isExcludedByDefault(key.replace(/^\/+/, ''))),
  );
  return lost ? [hold(`The plan destroys ${lost.address}, whose file may only have been left out. ${omissions}`)] : [];
}
