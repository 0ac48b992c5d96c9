import type { Client } from '../../../client/client.ts';
import { inParallel } from '../../../client/in-parallel.ts';
import { approveRollout, cancelRollout, findRollout } from '../../../client/rollout/approve.ts';
import { itemsOfBegun, progressOf, stepOf } from '../../../client/rollout/progress.ts';
import { type Item, type Rollout, readRollouts } from '../../../client/rollout/rollout.ts';
import { keyOf } from '../../../model/objects.ts';
import { dependenciesOf } from '../../../model/spec.ts';
import { isDestructive } from '../../../plan/describe.ts';
import type { Visitor } from '../../console-home.ts';
import { refusal } from '../../http.ts';
import type { RolloutItem, RolloutList, RolloutView } from '../schemas.ts';
import { type Scope, within } from './scope.ts';

/** A page is told of each change, so it need not wait for previews. */
const atOnce = { timeoutMs: 0 };

function itemJson(item: Item, id: string): RolloutItem {
  const { details, run, summary, certainty, reason, obstacle, holds, verdicts, approvals: required = 0 } = item;
  const { namespace, name } = details.object;
  const step = stepOf(details);
  const by = step?.id === id ? step.approvals.map((approval) => approval.by) : [];
  return {
    ...{ namespace, name, certainty, reason, obstacle, holds },
    progress: item.isForbidden ? 'forbidden' : item.isBehind ? 'previewing' : progressOf(item, id),
    planId: item.id,
    run: run?.number,
    counts: summary?.counts,
    destroys: (summary?.changes ?? []).filter(isDestructive),
    guardrails: verdicts,
    approvals: { required: Math.max(required, 1), by },
    dependsOn: dependenciesOf(details.object).map(keyOf),
  };
}

const jsonOf = ({ id, items }: Rollout) => ({ id, items: items.map((item) => itemJson(item, id)) });

/** Whether an approval would have anything applied: nothing follows from plans that may not be applied. */
const waits = ({ items }: ReturnType<typeof jsonOf>) =>
  items.some(({ run, progress }) => run && progress !== 'forbidden') &&
  items.some(({ progress, certainty, obstacle }) => progress === 'waiting' && certainty !== 'deferred' && !obstacle);

export async function listRollouts(reader: Client, scope: Scope): Promise<RolloutList> {
  const client = within(reader, scope);
  const { whole, groups } = await readRollouts(client, undefined, atOnce);
  const waiting = groups.map(({ rollout }) => jsonOf(rollout)).filter(waits);
  const begun = new Map<string, RolloutList['begun'][number]['steps']>();
  for (const { metadata, status } of await client.list()) {
    const { id, state } = status?.rollout ?? {};
    if (!id || !state || waiting.some((rollout) => rollout.id === id)) continue;
    begun.set(id, [...(begun.get(id) ?? []), { namespace: metadata.namespace, name: metadata.name, state }]);
  }
  return {
    waiting,
    withheld: scope.withheld,
    all: waiting.length > 1 ? whole.id : undefined,
    begun: [...begun].map(([id, steps]) => ({ id, steps })),
  };
}

export async function getRollout({ reader, may }: Visitor, scope: Scope, id: string): Promise<RolloutView> {
  const client = within(reader, scope);
  const { rollout } = await findRollout(client, undefined, id, atOnce);
  const items = rollout?.items ?? (await itemsOfBegun(client, id));
  if (!items.length)
    throw refusal(404, 'No rollout has this ID now. Its plans have changed, or a later one has followed.');
  const json = jsonOf({ id, items });
  const rights = await inParallel(items, ({ details }) => may('approve', details.object));
  return { ...json, approvable: Boolean(rollout) && waits(json), can: { approve: rights.every(Boolean) } };
}

export async function approve({ reader, writer }: Visitor, scope: Scope, id: string) {
  const { rollout } = await findRollout(within(reader, scope), undefined, id, atOnce);
  if (!rollout) throw refusal(409, 'That rollout is stale, unknown or used up. Read what waits now.');
  if (!rollout.items.some(({ run, isForbidden }) => run && !isForbidden))
    throw refusal(409, 'None of its plans may be applied.');
  const { by, approved } = await approveRollout(writer, rollout);
  const items = approved.map(({ details: { object } }) => ({ namespace: object.namespace, name: object.name }));
  return { approvedBy: by, items };
}

export async function cancel({ reader, writer }: Visitor, scope: Scope, id: string) {
  const { list, get } = within(reader, scope);
  const { withdrawn, applying } = await cancelRollout({ ...writer, list, get }, undefined, id);
  const left = applying.length ? ` The apply of ${applying.map(keyOf).join(', ')} has begun, and goes on.` : '';
  return { message: `${withdrawn.length ? 'Its approval is withdrawn.' : 'Nothing is left to cancel.'}${left}` };
}
