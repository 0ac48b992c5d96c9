// Where a module would get other files than it has in a checkout: each such place is refused or warned of.

import type { ModuleFacts } from '../../model/inputs/module.ts';
import { backendFile, variablesFile } from '../../model/job.ts';
import type { PlacedHint } from '../../module/paths/hinted.ts';
import type { ContentStore } from '../../source/content-store.ts';
import { isExcludedByDefault, mayBeExcluded } from '../../source/flux/exclusions.ts';
import { storedPointer } from '../../source/lfs-pointer.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { isInFootprint, isWithin, type Tree } from '../../source/tree.ts';

/** A file or a submodule whose content the source lacks. `why` follows the path in a sentence. */
export interface Gap {
  path: string;
  isFolder: boolean;
  why: string;
}

export function gapsIn(tree: Tree, store: ContentStore, { pinned }: Snapshot): Gap[] {
  const cure = pinned
    ? 'Flux does not fetch Git LFS files. nigari does, from a GitRepository whose .gitattributes gives them filter=lfs.'
    : 'Fetch its file with: git lfs pull.';
  return [...tree].flatMap(([path, { kind, hash, withheld }]) => {
    const why = withheld ?? (storedPointer(store, hash) && `is a Git LFS pointer, not the file itself. ${cure}`);
    return why ? [{ path, isFolder: kind === 'folder', why }] : [];
  });
}

/** Says so if the module may read a file whose content is missing. */
export function refusalFor(gaps: Gap[], { footprint, roams }: ModuleFacts): string | undefined {
  const files = gaps.filter(({ isFolder }) => !isFolder);
  const own = files.filter(({ path }) => isInFootprint(path, footprint));
  const [first, ...others] = own.length || !(footprint.unproved || roams) ? own : files;
  if (!first) return undefined;
  const doubt = footprint.unproved ?? 'it has a provisioner or an action, or uses abspath, dirname or path.cwd';
  const sentences = [
    `${first.path} ${first.why}`,
    others.length && `The content of ${others.length} more is missing too.`,
    !own.length && `The module may read any file, since ${doubt}.`,
    'If the module does not need it, leave it out with .sourceignore.',
  ];
  return sentences.filter(Boolean).join(' ');
}

export function submoduleWarnings(gaps: Gap[], { footprint }: ModuleFacts): string[] {
  const isNear = (path: string) =>
    isInFootprint(path, footprint) || [...footprint.folders, ...footprint.files].some((read) => isWithin(read, path));
  return gaps.filter(({ path, isFolder }) => isFolder && isNear(path)).map(({ path, why }) => `${path} ${why}`);
}

/** A listing over files that Flux has left out gives no error, and neither does `fileexists`. */
export function omissionWarnings({ view, omissions }: Snapshot, hints: PlacedHint[], named: string[]): string[] {
  if (!omissions?.byDefault) return [];
  const listing = hints.find(({ listedIn, ending, path = '' }) => {
    if (!listedIn || view.kind(path) === 'file') return false;
    return mayBeExcluded(ending) || isExcludedByDefault(`${path}/${ending}`.replace(/^\/+/, ''));
  });
  if (listing)
    return [`${listing.listedIn} takes the files of a folder, and some may be missing. ${omissions.message}`];
  const absent = named.find((path) => path && isExcludedByDefault(path) && !view.kind(path));
  return absent ? [`The module looks for ${absent}, which is not in the source. ${omissions.message}`] : [];
}

/** While the engine runs, the module's folder also holds files that a runner writes. */
export function addedFileWarnings(dir: string, hints: PlacedHint[]): string[] {
  const added = [variablesFile, backendFile];
  const listing = hints.find(
    ({ listedIn, path, ending }) =>
      listedIn && path !== undefined && isWithin(dir, path) && added.some((name) => name.endsWith(ending)),
  );
  if (!listing) return [];
  return [
    `${listing.listedIn} takes the files of the module's own folder, to which nigari adds ${added.join(' and ')}. ` +
      'The first holds the variables. Keep the files that you want in a folder of their own.',
  ];
}
