// Finds the files of a source that count for one module.

import { LRUCache } from 'lru-cache';
import type { JobInputs } from '../../model/job.ts';
import type { Footprint, ModuleFacts } from '../../model/module.ts';
import { isState } from '../../model/module.ts';
import { isStoredPlan } from '../../model/records/stored-plan.ts';
import type { Hook } from '../../model/schema/hooks.ts';
import type { Given } from '../../module/evaluation/given.ts';
import { checkSymlinks, inspectModule, ModuleNotFound, staysInside } from '../../module/inspect.ts';
import { childOf } from '../../module/symlinks.ts';
import { inspectUnit } from '../../module/terragrunt/inspect.ts';
import type { ContentStore } from '../../source/content-store.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { type Entry, isInFootprint, isWithin, type Tree } from '../../source/tree.ts';
import { atMost } from '../../support/cache.ts';
import { hasCode, messageOf, UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { createCounter } from './counted.ts';
import { addedFileWarnings, type Gap, gapsIn, omissionWarnings, refusalFor, submoduleWarnings } from './gaps.ts';
import { filesOfHooks } from './hook-files.ts';
import { sourcePath, withFile } from './module-extras.ts';

export interface ModuleFiles {
  module: ModuleFacts;
  /** The digest of the tree that a runner gets. */
  tree: string;
  /** A digest of the files that count. */
  files: string;
  /** While a file cannot be parsed: the same for those in the footprint alone. */
  ownFiles?: string;
  /** `tree` may lack files outside the footprint. */
  isPartial: boolean;
  /** Where the module may get other files than it would in a checkout. */
  warnings?: string[];
  /**
   * For a module that may reach the rest of a local folder. No input depends on that rest, and reading it takes long,
   * so it is left until a job starts.
   */
  widen?(): Widened;
}

export type Widened = Partial<Pick<JobInputs, 'tree' | 'warnings' | 'refusal'>>;

export function withWidened(job: JobInputs, { tree = job.tree, refusal, warnings = [] }: Widened = {}): JobInputs {
  return { ...job, tree, refusal, warnings: [...(job.warnings ?? []), ...warnings] };
}

/** What an object adds to its module's code. Paths are in the source. */
interface Additions {
  texts: string[];
  mainTf?: string;
  varFiles: string[];
  watched: string[];
  given?: Given;
  isUnit?: boolean;
  hooks?: Hook[];
}

/** What is learnt of a tree once, for all its modules. `safe` is what a runner may get, and `digest` is its digest. */
interface Survey {
  gaps: Gap[];
  /** The files that a module gets only if it may read them. */
  bulk: Set<string>;
  safe: Tree;
  digest?: string;
}

/** Up to this much of images, archives, Git LFS files and other large files costs too little to be worth leaving out. */
const littleBulk = 16 * 2 ** 20;
const largeFile = 2 ** 20;

function bulkIn(tree: Tree, store: ContentStore): Set<string> {
  const sizes = [...tree].flatMap(([path, { hash, bulk }]) => {
    const size = bulk ?? store.size(hash);
    return bulk || (size > largeFile && !isState(path)) ? { path, size } : [];
  });
  return new Set(sizes.reduce((sum, { size }) => sum + size, 0) > littleBulk ? sizes.map(({ path }) => path) : []);
}

const withoutBulk = ({ safe, bulk }: Survey, { needs, footprint }: ModuleFacts): Tree =>
  new Map([...safe].filter(([file]) => !bulk.has(file) || isInFootprint(file, needs ?? footprint)));

/** Finds the files that a module may read without going through a whole source, which may hold thousands of others. */
function within(tree: Tree, { pinned, view }: Snapshot, { folders, files, unproved }: Footprint): [string, Entry][] {
  if (unproved || !pinned) return [...tree];
  const below = (path: string): string[] => [path, ...view.list(path).flatMap((name) => below(childOf(path, name)))];
  return [...new Set([...files, ...folders.flatMap(below)])].flatMap((path): [string, Entry][] => {
    const entry = tree.get(path);
    return entry ? [[path, entry]] : [];
  });
}

async function inspect(
  snapshot: Snapshot,
  path: string,
  { texts, mainTf, varFiles, watched: listed, given, isUnit, hooks = [] }: Additions,
) {
  const view =
    mainTf === undefined ? snapshot.view : withFile(snapshot.view, sourcePath('path', path, 'main.tf'), mainTf);
  const missing = varFiles.find((file) => view.kind(file) !== 'file');
  if (missing !== undefined) {
    throw new UserError(
      `spec.tfVarsFiles: ${missing} is not a file in the source. ${snapshot.omissions?.message ?? ''}`.trim(),
    );
  }
  // A variable file's quoted values may be paths, like any variable's.
  const quoted = varFiles.flatMap((file) =>
    [
      ...view
        .read(file)
        .toString()
        .matchAll(/"([^"\n]*)"/g),
    ].map(([, text = '']) => text),
  );
  const values = [...texts, ...quoted];
  const inspecting = isUnit
    ? inspectUnit(view, sourcePath('path', '', path), values)
    : inspectModule(view, path, values, given);
  const { clues, ...found } = await inspecting.catch((error: unknown) => {
    const isAbsent = error instanceof ModuleNotFound;
    throw isAbsent && snapshot.omissions ? new UserError(`${error.message} ${snapshot.omissions.message}`) : error;
  });
  const watched = [...listed, ...filesOfHooks(view, found.dir, hooks)];
  const { folders, files, unproved } = found.footprint;
  const footprint = { folders: [...folders, ...watched], files: [...files, ...varFiles], unproved };
  const hints = [...clues.hints, ...[...watched, ...clues.named].map((path) => ({ path, ending: '' }))];
  const needs = found.needs && {
    folders: [...found.needs.folders, ...footprint.folders],
    files: [...found.needs.files, ...footprint.files],
  };
  // A hook may use any file, like a provisioner.
  return {
    module: { ...found, footprint, ...(needs && { needs }), ...(hooks.length > 0 && { roams: true }) },
    clues: { ...clues, hints },
  };
}

/**
 * An edit between the two steps would pair the old code's footprint with the new code, so both are repeated. A folder
 * that keeps changing is taken as it is, and the next change is noticed as usual.
 */
async function inspectAndCapture(snapshot: Snapshot, path: string, additions: Additions) {
  for (let attempt = 1; ; attempt++) {
    const inspected = await inspect(snapshot, path, additions);
    const captured = snapshot.capture(inspected.module.footprint);
    if (!snapshot.wasEdited?.() || attempt === 3) return { ...inspected, captured };
  }
}

function digestOf(entries: [string, Entry][]): string {
  const listing = entries.map(([file, { kind, hash }]) => JSON.stringify([file, kind, hash]));
  return sha256(listing.sort().join('\n'));
}

export function createModuleFiles(store: ContentStore) {
  const results = new LRUCache<string, ModuleFiles>(atMost(10_000));
  const counter = createCounter(store);
  const surveys = new WeakMap<Tree, Survey>();
  /** The files that count only because the module points at them. */
  const hinted = new WeakMap<Footprint, Set<string>>();

  async function find(snapshot: Snapshot, path: string, additions: Additions): Promise<ModuleFiles> {
    const { pinned, view, omissions } = snapshot;
    const key = pinned && sha256(JSON.stringify([pinned.digest, omissions, path, additions]));
    const cached = key && results.get(key);
    if (cached && store.has(cached.tree)) return cached;

    const { module, clues, captured } = await inspectAndCapture(snapshot, path, additions);
    const { dir, footprint } = module;
    const { hints, opaque, warnings } = clues;
    const counted = counter.count(within(captured, snapshot, footprint), { view, dir, footprint, hints, opaque });
    checkSymlinks(
      view,
      counted.flatMap(([file, { kind }]) => (kind === 'symlink' ? [file] : [])),
    );
    const conditional = counted.filter(([file, entry]) => counter.needsHint(file, captured.get(file) ?? entry));
    hinted.set(footprint, new Set(conditional.map(([file]) => file)));

    const reachesOut = () => module.roams || counter.climbs(counted);
    const needsMore = !pinned && !footprint.unproved && ((module.callsRemote && !additions.isUnit) || reachesOut());
    const survey = surveyOf(snapshot, module.needs ? snapshot.capture(module.needs) : captured);
    const refusal = refusalFor(survey.gaps, module);
    if (refusal) throw new UserError(refusal);
    warnings.push(
      ...submoduleWarnings(survey.gaps, module),
      ...omissionWarnings(snapshot, hints, clues.named),
      ...addedFileWarnings(dir, hints),
    );

    let tree: string;
    const dropsBulk = survey.bulk.size > 0 && !footprint.unproved && !reachesOut();
    if (dropsBulk) {
      tree = store.putTree(withoutBulk(survey, module));
    } else {
      if (!survey.digest || !store.has(survey.digest)) survey.digest = store.putTree(survey.safe);
      tree = survey.digest;
    }
    // Another module's state in a local folder changes with each of its applies. What counts are the outputs that are read.
    const isOthersState = (file: string) =>
      !pinned && isState(file) && !isWithin(file, dir) && !clues.named.includes(file);
    const inputs = counted.filter(([file]) => !isOthersState(file));
    const result = {
      module,
      tree,
      files: digestOf(inputs),
      ownFiles: module.unparsable && digestOf(inputs.filter(([file]) => isInFootprint(file, footprint))),
      isPartial: !pinned || dropsBulk,
      warnings: warnings.length ? warnings : undefined,
      widen: needsMore ? () => widened(snapshot, module, reachesOut()) : undefined,
    };
    if (key) results.set(key, result);
    return result;
  }

  /** The rest of the folder may be anything, so what cannot be read there does not stop a module. */
  function widened(snapshot: Snapshot, module: ModuleFacts, withBulk: boolean): Widened {
    try {
      const whole = snapshot.captureAll?.(module.footprint);
      if (!whole) return {};
      const survey = surveyOf(snapshot, whole);
      const tree = store.putTree(withBulk ? survey.safe : withoutBulk(survey, module));
      return { tree, refusal: refusalFor(survey.gaps, module) };
    } catch (error) {
      if (!(error instanceof UserError || hasCode(error, 'EACCES', 'EPERM', 'ENOENT'))) throw error;
      return {
        warnings: [
          `The module gets only the files that its code names, not the folders around it: ${messageOf(error)}`,
        ],
      };
    }
  }

  /** A pointer, or a symlink that leaves the source, does not stop other modules, but it never reaches a runner. */
  function surveyOf(snapshot: Snapshot, tree: Tree): Survey {
    const known = surveys.get(tree);
    if (known) return known;
    const gaps = gapsIn(tree, store, snapshot);
    const safe = new Map(
      [...tree].filter(([path, { kind }]) => kind !== 'symlink' || staysInside(snapshot.view, path)),
    );
    for (const { path, isFolder } of gaps) if (!isFolder) safe.delete(path);
    const survey = { gaps, bulk: bulkIn(safe, store), safe };
    surveys.set(tree, survey);
    return survey;
  }

  /** The files that count and differ between two trees, if both are still stored. */
  function changedBetween(before: string, after: string, footprint: Footprint): string[] {
    if (!store.has(before) || !store.has(after)) return [];
    const [old, fresh] = [store.readTree(before), store.readTree(after)];
    const counts = (path: string, entry: Entry) => {
      if (
        entry.kind === 'folder' ||
        isStoredPlan(path) ||
        (isState(path) && !isInFootprint(path, footprint)) ||
        !(footprint.unproved || isInFootprint(path, footprint))
      )
        return false;
      if (!counter.needsHint(path, entry)) return true;
      return fresh.has(path) ? hinted.get(footprint)?.has(path) : isInFootprint(path, footprint);
    };
    const contentOf = (path: string, entry?: Entry) =>
      entry && entry.kind + (counter.manifestHash(path, entry) || entry.hash);
    return [...new Map([...old, ...fresh])]
      .filter(
        ([path, entry]) => counts(path, entry) && contentOf(path, old.get(path)) !== contentOf(path, fresh.get(path)),
      )
      .map(([path]) => path)
      .sort();
  }

  return { find, changedBetween };
}

export type ModuleFileFinder = ReturnType<typeof createModuleFiles>;
