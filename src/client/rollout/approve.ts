// Approves and cancels rollouts. Each object gets a record of its own, from which its controller goes on.

import { keyOf, type ObjectName } from '../../model/objects.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import { listSome } from '../../plan/describe.ts';
import { inOrder } from '../../plan/downstream/order.ts';
import { openStep } from '../../plan/downstream/rollout.ts';
import { UserError } from '../../support/errors.ts';
import type { Client, Details } from '../client.ts';
import { countedLedger } from '../details.ts';
import { inParallel } from '../in-parallel.ts';
import { type Item, type Patience, type Rollout, readRollouts } from './rollout.ts';

async function requireApprover(client: Client, objects: ObjectName[]): Promise<void> {
  await inParallel(objects, (object) => client.requireApprover?.(object));
}

export async function findRollout(client: Client, namespace: string | undefined, id: string, patience: Patience) {
  const { whole, groups } = await readRollouts(client, namespace, patience);
  return {
    whole,
    rollout: [whole, ...groups.map(({ rollout }) => rollout)].find((each) => each.id === id && each.items.length),
  };
}

/** It returns the items that it has approved. Nothing is written unless the caller may approve them all. */
export async function approveRollout(
  client: Client,
  { id, items }: Rollout,
): Promise<{ by?: string; approved: Item[] }> {
  await requireApprover(
    client,
    items.map(({ details }) => details.object),
  );
  for (const { details, run } of items) {
    const changed = run ? await client.changedSince(details.object, run) : [];
    if (changed.length)
      throw new UserError(`The plan of ${keyOf(details.object)} is stale. Changed since: ${listSome(changed, 5)}.`);
  }
  const approved = items.filter(({ isForbidden }) => !isForbidden);
  let by: string | undefined;
  // From the last to the first: if this is cut short, no plan has been applied whose dependants are not covered.
  for (const { details, run, id: planId = '' } of approved.toReversed()) {
    const given = { run: run?.number ?? 0, planId, planHash: run?.plan.file.hash ?? '', rollout: { id } };
    ({ by } = await client.approve(details.object, given));
  }
  return { by, approved };
}

/** It returns the objects whose approval it has withdrawn, and those whose apply had begun and goes on. */
export async function cancelRollout(client: Client, namespace: string | undefined, id: string) {
  // Status may not show an approval yet that has only just been given.
  const candidates = (await client.list(namespace)).filter(
    ({ status }) => status?.rollout?.id === id || status?.preview || status?.plan?.pending,
  );
  const all = await inParallel(candidates, ({ metadata }) => client.get(metadata));
  const rests = ({ rollout: step }: Ledger) => step?.id === id || step?.approvals.some(({ rollout }) => rollout === id);
  const inRollout = all.flatMap((details) => (details && rests(countedLedger(details)) ? details : []));
  if (!inRollout.length)
    throw new UserError(`No object has an approval of ${id}. See what waits with: nigari rollout show`);
  const open = inRollout.filter((details) => openStep(countedLedger(details)));
  const isApplying = ({ ledger }: Details) => ledger.claim?.kind === 'apply';
  const withdrawn = inOrder(open.flatMap((details) => (isApplying(details) ? [] : details.object)));
  await requireApprover(client, withdrawn);
  // From the first to the last, since the end of one step ends those after it.
  for (const object of withdrawn)
    await client.approve(object, { run: 0, planId: '', planHash: '', rollout: { id, cancelled: true } });
  return { withdrawn, applying: open.filter(isApplying).map(({ object }) => object) };
}
