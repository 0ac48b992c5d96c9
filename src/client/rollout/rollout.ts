// The waiting plans with all that follows from them, under one ID.

import { setTimeout } from 'node:timers/promises';
import type { GuardrailVerdict } from '../../model/guardrails.ts';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import type { PlanSummary } from '../../model/records/plan.ts';
import type { Certainty, Preview } from '../../model/records/previews.ts';
import type { PlannedRun } from '../../model/records/run.ts';
import { readyOf } from '../../model/status.ts';
import { neverApplies } from '../../plan/approval/approval.ts';
import { type Exemption, firstPlanHold, holdsOn } from '../../plan/approval/hold.ts';
import { destructiveCount } from '../../plan/describe.ts';
import { groupsAmong, inOrder } from '../../plan/downstream/order.ts';
import { lastRollout, needsOwnId } from '../../plan/downstream/rollout.ts';
import { sha256 } from '../../support/hash.ts';
import { isApprovable } from '../approve.ts';
import type { Client, Details } from '../client.ts';
import { waitingRun } from '../details.ts';
import { inParallel } from '../in-parallel.ts';
import { type Member, membersAmong } from './members.ts';

export interface Item {
  details: Details;
  /** The ID of its plan or preview. */
  id?: string;
  /** Absent for a preview. */
  run?: PlannedRun;
  certainty: Certainty;
  /** Why it is not exact. */
  reason?: string;
  summary?: PlanSummary;
  text?: BlobRef;
  verdicts: GuardrailVerdict[];
  approvals?: number;
  holds: string[];
  /** Why the rollout's approval will not apply it. */
  obstacle?: string;
  /** Nothing can approve it. */
  isForbidden?: boolean;
  /** Its preview has failed. `reason` has the error. */
  hasFailed?: boolean;
  /** Its preview is not yet about what waits now. */
  isBehind?: boolean;
}

export interface Rollout {
  id: string;
  items: Item[];
}

const notPreviewed =
  'It has not been previewed with the plans that wait now. A running controller or "nigari run" does that.';

/** A controller may not have noted it yet, and notes none for a preview. */
function firstHold(details: Parameters<typeof firstPlanHold>[0], run?: PlannedRun, preview?: Preview): string[] {
  const stamp = { destroy: Boolean(details.object.spec.destroy), parts: preview?.parts ?? {} };
  const shown = run ?? (preview?.plan && { stamp, plan: preview.plan });
  const hold = shown && firstPlanHold(details, shown);
  return hold && !run?.hold?.includes(hold) ? [hold] : [];
}

function itemOf({ role, status }: Member, details: Details, demand?: Exemption): Item {
  const { object, ledger } = details;
  const run = role === 'plan' ? waitingRun(details) : undefined;
  const shown = role === 'preview' ? status?.preview : undefined;
  const preview = shown?.id !== undefined && shown.id === ledger.downstream?.id ? ledger.downstream : undefined;
  const plan = run?.plan ?? preview?.plan;
  const { verdicts = [], approvals } = plan?.guardrails ?? {};
  const why = role === 'stuck' ? readyOf(status)?.message : shown?.state === 'deferred' ? shown.reason : notPreviewed;
  const item: Item = {
    details,
    id: run?.plan.id ?? preview?.id,
    run,
    certainty: run ? 'exact' : (preview?.certainty ?? 'deferred'),
    reason: run ? undefined : preview ? preview.reason : why,
    summary: plan?.summary,
    text: plan?.text,
    verdicts,
    approvals,
    hasFailed: shown?.state === 'deferred' && ledger.downstream?.error !== undefined,
    isBehind: role === 'behind',
    holds: [...(run ? holdsOn(run, ledger) : []), ...firstHold({ object, ledger, demand }, run, preview)],
  };
  if (neverApplies(object.spec)) return { ...item, obstacle: 'Its spec forbids applying it.', isForbidden: true };
  if (verdicts.some(({ action }) => action === 'deny'))
    return { ...item, obstacle: 'A guardrail forbids applying it.', isForbidden: true };
  return run && needsOwnId(run, ledger) && isApprovable(details)
    ? { ...item, obstacle: 'Only an approval of its own plan ID applies it.' }
    : item;
}

function rolloutOf(members: Member[], items: Map<Member, Item>): Rollout {
  const priority = (member: Member) => Math.sign(destructiveCount(items.get(member) ?? {}));
  const ordered = inOrder(members, priority).flatMap((member) => items.get(member) ?? []);
  // A hold that has appeared since the rollout was read must not be covered by its approval.
  const parts = ordered.map(({ details: { object, ledger }, id, run, verdicts }) => {
    const own = [run?.hold, ...(run ? firstHold({ object, ledger }, run) : [])].filter(Boolean).join(' ');
    return JSON.stringify([
      keyOf(object),
      id,
      lastRollout(ledger),
      own,
      verdicts.map(({ name, action }) => [name, action]),
    ]);
  });
  return { id: `rollout-${sha256(parts.sort().join('\n')).slice(0, 16)}`, items: ordered };
}

export interface Patience {
  timeoutMs: number;
  /** Called once, with the objects that a running controller has yet to preview. */
  onWait?(objects: ObjectName[]): void;
}

async function caughtUp(client: Client, namespace: string | undefined, { timeoutMs, onWait }: Patience) {
  const deadline = Date.now() + timeoutMs;
  for (let round = 0; ; round++) {
    const members = membersAmong(await client.list(namespace));
    const behind = members.filter(({ role }) => role === 'behind');
    if (!behind[0] || Date.now() >= deadline || !(await client.attended(behind[0]))) return members;
    if (round === 4) onWait?.(behind);
    await setTimeout(Math.min(100 * 2 ** round, 1000));
  }
}

/**
 * `whole` has all that waits. Each of `groups` has the objects that are linked with each other, and their rollout.
 * With `demand`, the holds are those of that run. The IDs do not depend on it.
 */
export async function readRollouts(
  client: Client,
  namespace: string | undefined,
  patience: Patience,
  demand?: Exemption,
) {
  const members = await caughtUp(client, namespace, patience);
  const items = new Map<Member, Item>();
  await inParallel(members, async (member) => {
    const details = member.role === 'unaffected' ? undefined : await client.get(member);
    if (details) items.set(member, itemOf(member, details, demand));
  });
  return {
    whole: rolloutOf(members, items),
    groups: groupsAmong(members).map((group) => ({ keys: group.map(keyOf), rollout: rolloutOf(group, items) })),
  };
}

/** It never says that there are no changes unless all was known. */
export async function textOf(client: Client, { details, text, certainty, reason }: Item): Promise<string> {
  if (certainty === 'deferred') return `Deferred: ${reason}`;
  if (text) return (await client.readBlob(details.object, text))?.toString() ?? 'The text of the plan is gone.';
  return certainty === 'exact' ? 'No changes.' : 'It is not known yet whether anything changes.';
}
