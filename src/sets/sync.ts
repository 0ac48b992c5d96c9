// Brings one set's objects in line with a listing.

import pLimit from 'p-limit';
import { isUpstreamPreview } from '../model/objects.ts';
import type { SetReport, TerraformSet } from '../model/sets.ts';
import { memberAnnotations, proposedIn } from '../model/sets.ts';
import type { Home, Neighbour } from '../reconcile/ports.ts';
import { isWithin } from '../source/tree.ts';
import type { Change, Leaving } from './changes.ts';
import { changesFor, collisionOf } from './changes.ts';
import type { Listing } from './listing.ts';
import { isGone } from './listing.ts';
import type { Manager } from './members.ts';
import { membersOf } from './members.ts';

/** The objects that manage folders in the set's place. The folder of `nigari run DIR` gives way to other sets, too. */
export const managersAmong = (set: TerraformSet, neighbours: Neighbour[]): Manager[] =>
  neighbours.flatMap(({ object, dir, standing }) => {
    const wins = standing === 'explicit' || (standing === 'other' && set.folderName !== undefined);
    return wins && dir !== undefined && !object.deletion && !isUpstreamPreview(object) ? { ...object, dir } : [];
  });

/** `unsettled` are the objects on whose progress the next change waits. */
export async function syncSet(
  home: Home,
  set: TerraformSet,
  listing: Listing,
): Promise<{ report: SetReport; unsettled: string[] }> {
  const all = await home.sets.neighbours(set);
  const neighbours = new Map(all.map((each) => [each.object.name, each]));
  const own = all.filter(({ standing, object }) => standing === 'own' && !object.deletion);
  const managers = managersAmong(set, all);
  const { members: wanted, faults, warnings } = membersOf(set, listing, managers);
  for (const member of wanted) {
    const collision = collisionOf(member, neighbours.get(member.name));
    if (collision) faults.set(member.name, collision);
  }
  const members = wanted.filter(({ name }) => !faults.has(name));
  const dirs = new Set(listing.roots.map(({ dir }) => dir));
  const report: SetReport = {
    revision: listing.snapshot.pinned?.revision,
    objects: members.length,
    passedOver: listing.passedOver,
    others: managers.filter(({ dir }) => dirs.has(dir)).map(({ name }) => ({ namespace: set.namespace, name })),
    errors: [...faults.values()],
    warnings,
  };
  if (!listing.roots.length) {
    const kept = own.length ? ' Its objects are left as they are.' : '';
    return { report: { ...report, errors: [`No root module or Terragrunt unit was found.${kept}`] }, unsettled: [] };
  }

  const names = new Set([...members.map(({ name }) => name), ...faults.keys()]);
  const isUncertain = (dir: string | undefined) =>
    dir !== undefined && !listing.present.has(dir) && listing.incomplete.some((stack) => isWithin(dir, stack));
  const leaving: Leaving[] = [];
  const moving = new Map<string, string>();
  for (const { object, dir } of own) {
    const from = object.annotations?.[memberAnnotations.movedFrom];
    if (from && !(await home.records.load(object)).ledger.reply) moving.set(object.name, from);
    if (names.has(object.name) || proposedIn(object) || isUncertain(dir)) continue;
    const { ledger } = await home.records.load(object);
    leaving.push({ object, ledger, isGone: dir !== undefined && isGone(listing, dir) });
  }

  const changes = changesFor({ set, members, neighbours, leaving, moving });
  const limit = pLimit(8);
  const carryOut = (change: Change) =>
    limit(() => {
      if (change.type === 'write') return home.sets.write(set, change.member);
      if (change.type === 'release') return home.sets.release(change.object, change.why);
      return home.sets.setVanished(change.object, change.type === 'vanish');
    });
  for (const isWrite of [true, false])
    await Promise.all(changes.filter(({ type }) => (type === 'write') === isWrite).map(carryOut));
  return { report, unsettled: [...leaving.map(({ object }) => object.name), ...moving.keys()] };
}
