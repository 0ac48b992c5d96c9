// What a pull request means for a TerraformSet: the folders that it adds, moves and deletes.

import type { Terraform } from '../../model/objects.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import type { Member, TerraformSet } from '../../model/sets.ts';
import { memberAnnotations, proposedIn, setNameOf } from '../../model/sets.ts';
import type { Home } from '../../reconcile/ports.ts';
import { collisionOf, movesAmong, stamped } from '../../sets/changes.ts';
import type { SetController } from '../../sets/controller.ts';
import { readFolderFile } from '../../sets/folder-file.ts';
import { isGone } from '../../sets/listing.ts';
import { membersOf } from '../../sets/members.ts';
import { managersAmong } from '../../sets/sync.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { canonicalJson } from '../../support/json.ts';
import type { Comparison } from './commits.ts';

export interface SetChange {
  before: ReadonlyMap<string, Member>;
  after: ReadonlyMap<string, Member>;
  added: Member[];
  /** The names of the objects whose folders it deletes, and whose it moves. */
  deleted: string[];
  moved: string[];
  /** The faults that the pull request introduces, each with its object's name. */
  faults: [string, string][];
}

export async function changeOfSet(
  home: Home,
  sets: SetController,
  set: TerraformSet,
  { base, head }: Comparison,
): Promise<SetChange> {
  const all = await home.sets.neighbours(set);
  const [old, fresh] = [await sets.listingOf(set, base), await sets.listingOf(set, head)];
  const managers = managersAmong(set, all);
  const [before, after] = [membersOf(set, old, managers), membersOf(set, fresh, managers)];
  const byName = (members: Member[]) => new Map(members.map((member) => [member.name, member]));
  const change = { before: byName(before.members), after: byName(after.members) };
  // As after the merge, an empty listing removes nothing.
  const gone = fresh.roots.length
    ? before.members.filter(({ name, dir }) => !change.after.has(name) && isGone(fresh, dir))
    : [];
  const unknown = after.members.filter(({ name }) => !change.before.has(name));
  const moves = movesAmong(gone, unknown);
  const faults = [...after.faults].filter(([name]) => !before.faults.has(name));
  const added = unknown.filter((member) => {
    const collision = collisionOf(
      member,
      all.find(({ object }) => object.name === member.name),
    );
    if (collision) faults.push([member.name, collision]);
    return !collision && !moves.has(member);
  });
  const moved = [...moves.values()].map(({ name }) => name);
  return {
    ...change,
    added,
    moved,
    deleted: gone.map(({ name }) => name).filter((name) => !moved.includes(name)),
    faults,
  };
}

/** A preview is a job of an object, so a folder that exists only in a pull request gets one that does nothing else. */
export function propose(
  home: Home,
  sets: SetController,
  set: TerraformSet,
  pull: number,
  members: Member[],
): Promise<void> {
  return sets.inTurn(set, async () => {
    for (const member of members) {
      const existing = await home.objects.get({ namespace: set.namespace, name: member.name });
      if (!existing || existing.problem?.reason === 'ManifestMissing')
        await home.sets.write(set, stamped(set, member, { [memberAnnotations.proposed]: String(pull) }));
    }
  });
}

/** Gives up an object that `propose` made, unless the set has adopted it since, after the merge. */
export function withdraw(home: Home, sets: SetController, object: Terraform): Promise<void> {
  return sets.inTurn({ namespace: object.namespace, name: setNameOf(object) ?? '' }, async () => {
    const now = await home.objects.get(object);
    if (now && proposedIn(now)) await home.sets.release(now, 'The pull request that added its folder has ended.');
  });
}

/** How an object of the set is planned for the pull request. Nothing, if it has no part in it. */
export function previewOfMember(
  object: Terraform,
  change: SetChange,
  { base, head }: Comparison,
): { spec: TerraformSpec; snapshot: Snapshot; isAffected?: boolean; ignored?: string[] } | undefined {
  const { name, spec } = object;
  const [before, after] = [change.before.get(name), change.after.get(name)];
  if (change.deleted.includes(name))
    return { spec: { ...spec, destroy: true, targets: undefined }, snapshot: base, isAffected: true };
  // Its state moves with it, which a preview cannot do.
  if (change.moved.includes(name)) return { spec, snapshot: base, isAffected: true, ignored: ["the folder's path"] };
  if (!after) return undefined;
  // It throws if the pull request has broken that file.
  if (before?.annotations[memberAnnotations.folderFile] !== after.annotations[memberAnnotations.folderFile])
    readFolderFile(head.view, after.dir);
  if (!before) return { spec: after.spec, snapshot: head, isAffected: true };
  const hasOtherVars = canonicalJson(before.spec.vars) !== canonicalJson(after.spec.vars);
  return proposedIn(object)
    ? undefined
    : { spec: hasOtherVars ? { ...spec, vars: after.spec.vars } : spec, snapshot: head };
}
