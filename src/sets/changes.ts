// What has to change for a set's objects to be those that it wants. None of this does I/O.

import type { Terraform } from '../model/objects.ts';
import type { Ledger } from '../model/records/ledger.ts';
import type { Member, TerraformSet } from '../model/sets.ts';
import { hasVanished, memberAnnotations, memberLabels, normalFolder } from '../model/sets.ts';
import { leftResources } from '../plan/conflicts/renames.ts';
import { asArgument } from '../plan/describe.ts';
import type { Neighbour } from '../reconcile/ports.ts';
import { sha256 } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';

/** An object of the set that it no longer wants. */
export interface Leaving {
  object: Terraform;
  /** Its folder has no code any more. */
  isGone: boolean;
  ledger: Ledger;
}

export type Change =
  | { type: 'write'; member: Member }
  | { type: 'vanish'; object: Terraform }
  | { type: 'return'; object: Terraform }
  | { type: 'release'; object: Terraform; why: string };

const signaturesIn = ({ annotations }: { annotations?: Record<string, string> }) =>
  annotations?.[memberAnnotations.signatures]?.split(' ').filter(Boolean) ?? [];

type Marked = Pick<Terraform, 'labels' | 'annotations'>;

const isAlike = (a: Marked, b: Marked): boolean =>
  a.labels?.[memberLabels.variant] === b.labels?.[memberLabels.variant] &&
  signaturesIn(a).some((each) => signaturesIn(b).includes(each));

/** Pairs each new folder with the vanished one that it is, where no other could be either. */
export function movesAmong<Old extends Marked, New extends Marked>(gone: Old[], added: New[]): Map<New, Old> {
  return new Map(
    gone.flatMap((old) => {
      const [fresh, rival] = added.filter((each) => isAlike(old, each));
      return fresh && !rival && gone.filter((each) => isAlike(each, fresh)).length === 1 ? [[fresh, old] as const] : [];
    }),
  );
}

/** With the hash by which a later listing tells that there is nothing to write. */
export function stamped(set: TerraformSet, member: Member, more: Record<string, string | undefined> = {}): Member {
  const annotations = { ...member.annotations };
  for (const [name, value] of Object.entries(more)) if (value) annotations[name] = value;
  const written = sha256(canonicalJson([set.uid, member.spec, member.labels, annotations])).slice(0, 16);
  return { ...member, annotations: { ...annotations, [memberAnnotations.written]: written } };
}

/** Why the member cannot have its name, if so. */
export function collisionOf(member: Member, other: Neighbour | undefined): string | undefined {
  if (!other) return undefined;
  const { object, dir, standing } = other;
  const isSameFolder =
    dir === member.dir || (standing === 'missing' && normalFolder(object.spec.path) === normalFolder(member.spec.path));
  if (standing === 'own' ? isSameFolder || isAlike(object, member) : standing === 'missing' && isSameFolder)
    return undefined;
  const cure =
    standing === 'missing' || hasVanished(object)
      ? `Rename the folder, or run: nigari delete ${asArgument(object)}`
      : 'Rename or exclude one.';
  return `Name collision: ${member.spec.path} gives the name ${member.name}, which an object for another folder or source has (${object.spec.path ?? '.'}). ${cure}`;
}

const holdsResources = (ledger: Ledger) =>
  Boolean(leftResources(ledger) || ledger.doubt || ledger.rescued || ledger.claim?.kind === 'apply');

/** State that was in the module's own file stays there, also while that file is missing or has yet to follow a move. */
function withStateFileOf(earlier: Terraform | undefined, member: Member): Member {
  const { backendConfig } = earlier?.spec ?? {};
  const { spec } = member;
  const keeps =
    backendConfig?.localFile === 'terraform.tfstate' && !spec.sourceRef && !spec.backendConfig && !spec.cloud;
  return keeps ? { ...member, spec: { ...spec, backendConfig } } : member;
}

interface Situation {
  set: TerraformSet;
  /** Those whose names are free, or their own. */
  members: Member[];
  neighbours: ReadonlyMap<string, Neighbour>;
  leaving: Leaving[];
  /** The objects that have yet to take over from the one of their old folder, with that one's name. */
  moving: ReadonlyMap<string, string>;
}

/** Objects are written first, so that nothing depends on one any more when it goes. */
export function changesFor({ set, members, neighbours, leaving, moving }: Situation): Change[] {
  const isNew = ({ name }: Member) => !neighbours.has(name);
  const movedAway = new Set(moving.values());
  const candidates = leaving.filter(
    ({ object, isGone, ledger }) => isGone && holdsResources(ledger) && !movedAway.has(object.name),
  );
  const moves = movesAmong(
    candidates.map(({ object }) => object),
    members.filter(isNew),
  );
  for (const old of moves.values()) movedAway.add(old.name);

  const writes = members.flatMap((wanted): Change[] => {
    const { object, standing } = neighbours.get(wanted.name) ?? {};
    const member = stamped(set, withStateFileOf(standing === 'own' ? object : moves.get(wanted), wanted), {
      [memberAnnotations.movedFrom]: moves.get(wanted)?.name ?? moving.get(wanted.name),
    });
    if (object?.deletion) return [];
    const isCurrent =
      standing === 'own' &&
      object?.annotations?.[memberAnnotations.written] === member.annotations[memberAnnotations.written];
    return [
      ...(isCurrent ? [] : [{ type: 'write' as const, member }]),
      ...(object && hasVanished(object) ? [{ type: 'return' as const, object }] : []),
    ];
  });
  const removals = leaving.flatMap(({ object, isGone, ledger }): Change[] => {
    const release = (why: string): Change[] =>
      ledger.claim && ledger.claim.kind !== 'plan' ? [] : [{ type: 'release', object, why }];
    // Its last job has to be on record before another object takes the records over.
    if (movedAway.has(object.name)) return ledger.claim ? [] : release('Its folder has been moved.');
    if (!isGone)
      return release('Its set no longer takes its folder or variant. Its resources and state are left as they are.');
    if (!holdsResources(ledger)) return release('Its folder is gone, and it has no resources.');
    return hasVanished(object) ? [] : [{ type: 'vanish', object }];
  });
  return [...writes, ...removals];
}
