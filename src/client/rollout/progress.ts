// How far each object of a rollout has come.

import type { StepEnding } from '../../model/records/rollout.ts';
import { inOrder } from '../../plan/downstream/order.ts';
import { isApprovable } from '../approve.ts';
import type { Client, Details } from '../client.ts';
import { countedLedger } from '../details.ts';
import { inParallel } from '../in-parallel.ts';
import type { Item } from './rollout.ts';

export type Progress = 'waiting' | 'approved' | 'planning' | 'applying' | StepEnding;

/** Its step, with an approval that no controller has counted yet. */
export const stepOf = (details: Details) => countedLedger(details).rollout;

export function progressOf({ details, run, approvals = 1 }: Item, id: string): Progress {
  const counted = { ...details, ledger: countedLedger(details) };
  const step = counted.ledger.rollout;
  const { claim } = details.ledger;
  if (step?.id === id && step.ended) return step.ended;
  if (claim?.kind === 'apply') return 'applying';
  // A step of another rollout that showed no preview covers nothing.
  const isOpen = step !== undefined && !step.ended && (step.id === id || step.preview !== undefined);
  const isApproved = run ? !isApprovable(counted) : isOpen && step.approvals.length >= Math.max(approvals, 1);
  if (!isApproved) return 'waiting';
  return claim && !run ? 'planning' : 'approved';
}

/** What the step rests on now: its real plan once there is one, and until then its preview. */
function itemOfStep(details: Details, id: string): Item {
  const { run: last, downstream } = details.ledger;
  const run = last?.rollout === id && last.plan ? { ...last, plan: last.plan } : undefined;
  const { ended, preview: shown } = stepOf(details) ?? {};
  const preview = run || !shown ? undefined : downstream;
  const plan = run?.plan ?? preview?.plan;
  return {
    details,
    id: run?.plan.id ?? preview?.id,
    run,
    certainty: run || ended === 'unchanged' ? 'exact' : (preview?.certainty ?? 'deferred'),
    reason: preview?.reason,
    summary: plan?.summary,
    verdicts: plan?.guardrails?.verdicts ?? [],
    approvals: plan?.guardrails?.approvals,
    holds: run?.hold ? [run.hold] : [],
  };
}

/** The objects whose last rollout has this ID, in their order. */
export async function itemsOfBegun(client: Client, id: string): Promise<Item[]> {
  const members = (await client.list()).filter(({ status }) => status?.rollout?.id === id);
  const all = (await inParallel(members, ({ metadata }) => client.get(metadata))).filter((each) => each !== undefined);
  return inOrder(all.map((details) => ({ ...details.object, details }))).map(({ details }) => itemOfStep(details, id));
}
