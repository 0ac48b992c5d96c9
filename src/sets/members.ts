// The objects that a set wants for the folders of a listing.

import { posix } from 'node:path';
import { check, formatIssue } from '../model/schema/issues.ts';
import type { MemberSpec, SetSpec } from '../model/schema/set.ts';
import { terraformIssues } from '../model/schema/support.ts';
import type { TerraformSpec } from '../model/schema/terraform.ts';
import { terraformSpec } from '../model/schema/terraform.ts';
import type { Member, TerraformSet } from '../model/sets.ts';
import { memberAnnotations, memberLabels } from '../model/sets.ts';
import { workspaceOf } from '../model/spec.ts';
import type { Root } from '../module/discovery/discover.ts';
import { childOf } from '../module/symlinks.ts';
import type { Snapshot } from '../source/snapshot.ts';
import { isWithin } from '../source/tree.ts';
import { UserError } from '../support/errors.ts';
import type { FolderSettings } from './folder-file.ts';
import { faultyFolderFile, folderFileHash, readFolderFile } from './folder-file.ts';
import { linker } from './links.ts';
import type { Listing } from './listing.ts';
import { matches, pathFrom, signaturesOf } from './listing.ts';
import { filledIn, mergeSpecs } from './merge.ts';
import { memberName, namesOn, shortened, slug } from './names.ts';
import { unreachableStates, unusedPatterns } from './warnings.ts';

/** An object that manages a folder in the set's place. */
export interface Manager {
  name: string;
  dir: string;
  spec: TerraformSpec;
}

export interface WantedMembers {
  members: Member[];
  /** By name: why an object cannot be written. One that exists stays as it is. */
  faults: Map<string, string>;
  warnings: string[];
}

type Variant = NonNullable<SetSpec['variants']>[number];

interface Draft {
  root: Root;
  path: string;
  name: string;
  variant?: Variant;
}

export function membersOf(set: TerraformSet, listing: Listing, managers: Manager[] = []): WantedMembers {
  const managed = new Set(managers.map(({ dir }) => dir));
  const drafts = listing.roots.filter(({ dir }) => !managed.has(dir)).flatMap((root) => draftsFor(set, listing, root));
  const faults = collisionsAmong(drafts);
  const isRead = new Set(listing.roots.flatMap(({ reads }) => reads.map(({ place }) => place)));
  const made = drafts.flatMap((draft) => {
    try {
      return faults.has(draft.name) ? [] : { ...draft, ...memberFor(set, listing, draft, isRead) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      faults.set(draft.name, `${draft.path || '.'}: ${error.message}`);
      return [];
    }
  });
  const roots = new Map(listing.roots.map((root) => [root.dir, root]));
  const dependenciesOfMember = linker([
    ...made.map(({ member, root, variant }) => ({ ...member, place: root.place, variant: variant?.name })),
    ...managers.map((manager) => ({ ...manager, place: roots.get(manager.dir)?.place })),
  ]);

  const warnings = made.flatMap(({ path, root, problem }) =>
    [...root.warnings, ...(problem ? [problem] : [])].map((text) => `${path || '.'}: ${text}`),
  );
  warnings.push(...unusedPatterns(set.spec, listing), ...unreachableStates(listing));
  if (made.some(({ dropsDeletion }) => dropsDeletion))
    warnings.push('destroyResourcesOnDeletion is ignored: deleting a set or one of its objects destroys nothing.');
  const members = made.map(({ member, root, path, variant, declared }) => {
    const { names, unmanaged } = dependenciesOfMember(
      { ...member, variant: variant?.name },
      [...root.after, ...declared],
      root.reads,
    );
    warnings.push(
      ...unmanaged.map(
        (dir) => `${path || '.'}: it depends on ${dir || 'the root folder'}, for which there is no object.`,
      ),
    );
    const dependsOn = names.map((name) => ({ name }));
    return {
      ...member,
      spec: dependsOn.length
        ? { ...member.spec, dependsOn: mergeSpecs(member.spec, { dependsOn }).dependsOn }
        : member.spec,
    };
  });
  return { members, faults, warnings: [...new Set(warnings)] };
}

function draftsFor(set: TerraformSet, listing: Listing, root: Root): Draft[] {
  const path = pathFrom(listing.base, root.dir);
  const own = set.spec.variants?.filter(({ match }) => match === undefined || matches(match, path)) ?? [];
  const variants = own.length ? own : workspacesWithState(listing, root);
  return variants.map((variant) => ({ root, path, variant, name: memberName(set, path, variant?.name) }));
}

/** A local folder may hold the states of several workspaces. Planning only the default one would create all again. */
function workspacesWithState(
  { snapshot: { view, origin } }: Listing,
  { dir, localFile }: Root,
): (Variant | undefined)[] {
  const folder = childOf(dir, 'terraform.tfstate.d');
  if (!origin || localFile === undefined || view.kind(folder) !== 'folder') return [undefined];
  const named = view
    .list(folder)
    .filter((name) => view.kind(`${folder}/${name}/terraform.tfstate`))
    .sort();
  const hasDefault = !named.length || view.kind(posix.join(dir, localFile));
  return [
    ...(hasDefault ? [undefined] : []),
    ...named.map((name) => ({ name: slug(name), spec: { workspace: name } })),
  ];
}

function collisionsAmong(drafts: Draft[]): Map<string, string> {
  const first = new Map<string, Draft>();
  const faults = new Map<string, string>();
  const label = ({ path, variant }: Draft) => `${path || '.'}${variant ? ` (${variant.name})` : ''}`;
  for (const draft of drafts) {
    const other = first.get(draft.name);
    if (other)
      faults.set(
        draft.name,
        `Name collision: ${label(other)} and ${label(draft)} both give the name ${draft.name}. Rename or exclude one.`,
      );
    else first.set(draft.name, draft);
  }
  return faults;
}

/** A folder whose own file is faulty still gets its object, which shows the fault and plans nothing. */
function folderSettings({ view }: Snapshot, dir: string): FolderSettings & { hash: string; problem?: string } {
  try {
    return { ...readFolderFile(view, dir), hash: folderFileHash(view, dir) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { vars: [], dependsOn: [], hash: faultyFolderFile, problem: error.message };
  }
}

function memberFor(set: TerraformSet, listing: Listing, { root, path, name, variant }: Draft, isRead: Set<string>) {
  const { template, overrides = [], sourceRef } = set.spec;
  const fill = <T>(value: T) => filledIn(value, { name, path, variant: variant?.name ?? '' });
  const folder = folderSettings(listing.snapshot, root.dir);
  const named = folder.dependsOn.flatMap((entry) => (entry.name ? { name: entry.name } : []));
  const { destroyResourcesOnDeletion, ...given } = mergeSpecs(
    { upgradeOnInit: false },
    fill(template?.spec),
    { ...(folder.vars.length > 0 && { vars: folder.vars }), ...(named.length > 0 && { dependsOn: named }) },
    fill(variant?.spec),
    ...overrides.filter(({ match }) => matches(match, path)).map(({ spec }) => fill(spec)),
  );
  const isInFolder = (file: string) =>
    listing.snapshot.view.kind(posix.join(root.dir, file)) !== undefined && !isWithin(posix.join(root.dir, file), '..');
  const backendConfig =
    given.backendConfig ?? (given.cloud ? undefined : backendFor(listing, root, given, variant, isRead));
  const spec: TerraformSpec = {
    ...(sourceRef && { sourceRef }),
    path: path || '.',
    ...given,
    ...(given.tfVarsFiles && {
      tfVarsFiles: given.tfVarsFiles.map((file) => (isInFolder(file) ? posix.join(path, file) : file)),
    }),
    ...(backendConfig && { backendConfig }),
  };
  const checked = check(terraformSpec, spec);
  const [issue] = 'issues' in checked ? checked.issues : terraformIssues(spec);
  if (issue) throw new UserError(formatIssue(issue));

  const labels = {
    ...fill(template?.metadata?.labels),
    // They choose the shard, so that one controller runs the set and its objects.
    ...set.labels,
    ...Object.fromEntries(namesOn(path).map((each, depth) => [memberLabels.dir + (depth + 1), shortened(slug(each))])),
    ...(variant && { [memberLabels.variant]: shortened(variant.name) }),
    ...(set.folderName === undefined && { [memberLabels.set]: shortened(set.name) }),
  };
  const annotations = {
    ...fill(template?.metadata?.annotations),
    [memberAnnotations.set]: set.name,
    [memberAnnotations.folderFile]: folder.hash,
    [memberAnnotations.signatures]: signaturesOf(listing, root),
  };
  return {
    member: { name, dir: root.dir, spec, labels, annotations },
    declared: folder.dependsOn.flatMap((entry) =>
      entry.path ? posix.join(root.dir, entry.path).replace(/\/$|^\.$/, '') : [],
    ),
    problem: folder.problem,
    dropsDeletion: destroyResourcesOnDeletion,
  };
}

/** State stays where the bare engine has it: in the module's own backend, and in a local folder also in its file. */
function backendFor(
  { snapshot: { view, origin } }: Listing,
  root: Root,
  spec: MemberSpec,
  variant: Variant | undefined,
  isRead: Set<string>,
): TerraformSpec['backendConfig'] {
  const { dir, backend, localFile, place = '' } = root;
  if (root.isUnit) return undefined;
  const workspace = workspaceOf(spec);
  const file = workspace === 'default' ? localFile : `terraform.tfstate.d/${workspace}/terraform.tfstate`;
  // Variants that differ only in their variables would all use the one file.
  const isOwnFile = origin && localFile !== undefined && (!variant || workspace !== 'default');
  if (isOwnFile && (backend || isRead.has(place) || view.kind(posix.join(dir, file ?? '')))) return { localFile };
  // On a cluster, a local backend would be lost with the runner's pod, and nigari's default takes its place.
  return backend && backend !== 'local' ? { disable: true } : undefined;
}
