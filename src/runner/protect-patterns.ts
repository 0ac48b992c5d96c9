import type { PlanContent } from '../engine/plan-json.ts';
import type { State } from '../engine/state.ts';
import { listSome } from '../plan/describe.ts';
import { protects } from '../plan/patterns.ts';
import type { Context } from './context.ts';
import { warn } from './warnings.ts';

/** Warns of each `protect` pattern that matches nothing in state or plan. */
export function checkProtectPatterns(context: Context, state: State, plan: PlanContent | undefined): void {
  const { job } = context;
  if (job.kind !== 'plan' || !job.guardrails?.protect?.length || job.inputs.destroy) return;
  const { protect, imposedPatterns = [] } = job.guardrails;
  const planned = (plan?.changes ?? []).filter(({ action }) => action !== 'output' && action !== 'read');
  const addresses = [...state.ids.keys(), ...planned.map(({ address }) => address)];
  const matches = (pattern: string) => addresses.some((address) => protects(pattern, address));
  const idle = [...new Set(protect)].filter((pattern) => !matches(pattern));

  // The operator's are meant for many objects, most of which have no such resource, and a tenant cannot change them.
  const imposed = idle.filter((pattern) => imposedPatterns.includes(pattern));
  if (imposed.length)
    context.host.log(`Of the operator's protect patterns, ${listSome(imposed, 10)} matches nothing in state or plan.`);
  for (const pattern of idle.filter((pattern) => !imposed.includes(pattern))) {
    const advice = matches(`*.${pattern}`) ? ` To match it inside modules, write *.${pattern}` : '';
    warn(context, `The protect pattern ${pattern} matches nothing in state or plan.${advice}`);
  }
}
