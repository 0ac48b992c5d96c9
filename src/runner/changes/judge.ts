import { runInNewContext } from 'node:vm';
import type { PlanContent, PlannedChange, ShownPlan } from '../../engine/formats/plan-json.ts';
import type { State } from '../../engine/formats/state.ts';
import { type Redact, redactAddress } from '../../masking/masks.ts';
import type { GuardrailVerdict, Judgement, PlanGuardrails } from '../../model/guardrails.ts';
import type { PlanJob } from '../../model/job.ts';
import { listSome, nameOfObject } from '../../plan/describe.ts';
import { protects } from '../../plan/guardrails/patterns.ts';
import { loadCel } from '../../plan/guardrails/rules.ts';
import { messageOf } from '../../support/errors.ts';
import { repairsIn } from './drift-repairs.ts';
import { type Remark, warning } from './remarks.ts';

// Checks a plan against the guardrails. It runs in the runner, so that a tenant's rule never uses the controller's time.

const ruleTimeMs = 10_000;

/** Whether state will no longer hold the resource that it has now. */
export const endsResource = ({ action }: PlannedChange): boolean => ['delete', 'replace', 'forget'].includes(action);

export async function judge(
  { key, holdDestructive, holdDrift, ignoreDrift = [], protect = [], rules = [], approvals }: PlanGuardrails,
  plan: Pick<ShownPlan, 'changes' | 'drift' | 'json'>,
  redact: Redact,
): Promise<Judgement> {
  const isProtected = (address: string) => protect.some((pattern) => protects(pattern, address));
  const ended = plan.changes.filter(endsResource);
  // A `moved` block must not let a protected resource be destroyed under another address, in this plan or a later one.
  const guarded = ended.filter(({ address, movedFrom = address }) => isProtected(address) || isProtected(movedFrom));
  const exposed = plan.changes.filter(
    ({ address, movedFrom }) => movedFrom !== undefined && isProtected(movedFrom) && !isProtected(address),
  );
  const shown = (address = '') => redactAddress(address, redact).slice(0, 200);
  const objectName = ({ address, deposed }: PlannedChange) => nameOfObject({ address: shown(address), deposed });
  const listed = (changes: PlannedChange[], name = objectName) =>
    listSome(changes.slice(0, 5).map(name), 5, changes.length);
  function naming(changes: PlannedChange[]): string {
    const forgotten = changes.filter(({ change }) => change.actions.includes('forget'));
    const destroyed = changes.filter(({ change }) => !change.actions.includes('forget'));
    return [
      ...(destroyed.length ? [`It destroys or replaces ${listed(destroyed)}.`] : []),
      ...(forgotten.length ? [`It forgets ${listed(forgotten)}, which state would no longer hold.`] : []),
    ].join(' ');
  }
  const verdicts: GuardrailVerdict[] = [];
  if (guarded.length) verdicts.push({ name: 'protect', action: 'deny', message: naming(guarded) });
  else if (exposed.length) {
    const moves = listed(exposed, ({ address, movedFrom }) => `${shown(movedFrom)} to ${shown(address)}`);
    verdicts.push({ name: 'protect', action: 'hold', message: `It moves ${moves}, which no pattern protects.` });
  }
  if (holdDestructive && ended.length)
    verdicts.push({ name: 'holdDestructive', action: 'hold', message: naming(ended) });
  const repairs = holdDrift ? repairsIn(plan, ignoreDrift) : [];
  if (repairs.length)
    verdicts.push({
      name: 'holdDrift',
      action: 'hold',
      message: `It undoes what was changed outside nigari in ${listed(repairs)}.`,
    });
  if (rules.length) verdicts.push(...(await byRules(rules, plan.json.toString(), redact)));
  return { key, verdicts, approvals: approvals || undefined };
}

async function byRules(rules: NonNullable<PlanGuardrails['rules']>, json: string, redact: Redact) {
  const cel = await loadCel();
  // The engine leaves out what is empty.
  const plan = { resource_changes: [], resource_drift: [], output_changes: {}, variables: {}, ...JSON.parse(json) };

  return rules.flatMap(({ name, when, action, message }): GuardrailVerdict[] => {
    try {
      const evaluate = () => cel.evaluate(when, { ...plan, plan });
      const result: unknown = runInNewContext('evaluate()', { evaluate }, { timeout: ruleTimeMs });
      if (typeof result !== 'boolean') throw new Error('it gives neither true nor false');
      return result ? [{ name, action, message: message || 'The rule matches.' }] : [];
    } catch (error) {
      // An error can quote a value of the plan, where even sensitive ones are in clear.
      const [first = ''] = messageOf(error).split('\n');
      const cause = first.replace(
        /^(No such key|Unknown variable): (.*)|(["'/]).*|: .*/s,
        (_, what?: string, word = '') => (what && when.includes(word) ? `${what}: ${word}` : (what ?? '')),
      );
      return [
        { name, action: 'hold', message: `The rule could not be evaluated: ${redact(cause).trim().slice(0, 200)}` },
      ];
    }
  });
}

/** Warns of each `protect` pattern that matches nothing in state or plan. */
export function checkProtectPatterns(job: PlanJob, state: State, plan: PlanContent | undefined): Remark[] {
  if (!job.guardrails?.protect?.length || job.inputs.destroy) return [];
  const { protect, imposedPatterns = [] } = job.guardrails;
  const planned = (plan?.changes ?? []).filter(({ action }) => action !== 'output' && action !== 'read');
  const addresses = [...state.ids.keys(), ...planned.map(({ address }) => address)];
  const matches = (pattern: string) => addresses.some((address) => protects(pattern, address));
  const unmatched = [...new Set(protect)].filter((pattern) => !matches(pattern));

  // The operator's are meant for many objects, most of which have no such resource, and a tenant cannot change them.
  const imposed = unmatched.filter((pattern) => imposedPatterns.includes(pattern));
  const note = `Of the operator's protect patterns, ${listSome(imposed, 10)} matches nothing in state or plan.`;
  const warnings = unmatched
    .filter((pattern) => !imposed.includes(pattern))
    .map((pattern) => {
      const advice = matches(`*.${pattern}`) ? ` To match it inside modules, write *.${pattern}` : '';
      return warning(`The protect pattern ${pattern} matches nothing in state or plan.${advice}`);
    });
  return imposed.length ? [{ kind: 'note', text: note }, ...warnings] : warnings;
}
