// The first half of `nigari rename`: the records. A job then sees to state.

import { keyOf, type ObjectName, stillExists } from '../model/objects.ts';
import { hasVanished } from '../model/sets.ts';
import { asArgument } from '../plan/describe.ts';
import { inherited, isRenamedFrom, renameObstacle } from '../plan/ledger/inheritance.ts';
import type { Observed } from './observe.ts';
import type { Home } from './ports.ts';

export async function renameRecords(home: Home, { facts, version }: Observed, token: string, from: ObjectName) {
  const { object, ledger } = facts;
  const old = (await home.records.departed(object)).find((peer) => keyOf(peer) === keyOf(from));
  const visible = from.namespace === object.namespace || home.objects.mayCrossNamespaces(object);
  const present = visible ? await stillThere(home, from) : undefined;
  const message = present ?? renameObstacle(ledger, from, old?.ledger);
  if (!present && isRenamedFrom(ledger, from, old?.ledger)) {
    // The command is repeated, as after a failure to copy state. Only the job is left to do.
    await home.records.commit(object, version, { ...ledger, renamedBy: token });
  } else if (old && !message) {
    const next = { ...inherited(old.ledger, ledger, Date.now()), renamedBy: token, renamedFrom: keyOf(from) };
    await home.records.rename(old, object, version, next);
  } else
    await home.records.commit(object, version, { ...ledger, reply: { token, done: false, message: message ?? '' } });
}

async function stillThere({ objects, lifecycle }: Home, name: ObjectName): Promise<string | undefined> {
  const old = await objects.get(name);
  if (!stillExists(old)) return undefined;
  // A deleted object's records stay only in a home that has a lifecycle. In the other, the rename removes it.
  if (hasVanished(old))
    return lifecycle && `${keyOf(name)} waits for its destroy. First run: nigari delete ${asArgument(name)}`;
  const caution = old.spec.destroyResourcesOnDeletion
    ? ' Before that, set its spec.destroyResourcesOnDeletion to false.'
    : '';
  return `${keyOf(name)} still exists, and would create its resources again. Remove its manifest first.${caution}`;
}
