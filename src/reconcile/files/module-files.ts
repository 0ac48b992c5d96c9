// Finds the files of a source that count for one module.

import { LRUCache } from 'lru-cache';
import type { Footprint, ModuleFacts } from '../../model/inputs/module.ts';
import { isState } from '../../model/inputs/module.ts';
import type { JobInputs } from '../../model/job.ts';
import { isStoredPlan } from '../../model/records/stored-plan.ts';
import { checkSymlinks, childOf } from '../../module/symlinks.ts';
import type { ContentStore } from '../../source/content-store.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { type Entry, isInFootprint, isWithin, type Tree } from '../../source/tree.ts';
import { atMost } from '../../support/cache.ts';
import { hasCode, messageOf, UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { createCounter } from './counted.ts';
import { addedFileWarnings, omissionWarnings, refusalFor, submoduleWarnings } from './gaps.ts';
import { type Additions, inspectAndCapture } from './inspection.ts';
import { type Survey, surveyTree, withoutBulk } from './survey.ts';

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

/** Finds the files that a module may read without going through a whole source, which may hold thousands of others. */
function within(tree: Tree, { pinned, view }: Snapshot, { folders, files, unproved }: Footprint): [string, Entry][] {
  if (unproved || !pinned) return [...tree];
  const below = (path: string): string[] => [path, ...view.list(path).flatMap((name) => below(childOf(path, name)))];
  return [...new Set([...files, ...folders.flatMap(below)])].flatMap((path): [string, Entry][] => {
    const entry = tree.get(path);
    return entry ? [[path, entry]] : [];
  });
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
    // A remote module's code is not read, and it may name any file. That of a unit runs in Terragrunt's cache.
    const callsRemote = module.callsRemote && !additions.isUnit;
    const needsMore = !pinned && !footprint.unproved && (callsRemote || reachesOut());
    const survey = surveyOf(snapshot, module.needs ? snapshot.capture(module.needs) : captured);
    const refusal = refusalFor(survey.gaps, module);
    if (refusal) throw new UserError(refusal);
    warnings.push(
      ...submoduleWarnings(survey.gaps, module),
      ...omissionWarnings(snapshot, hints, clues.named),
      ...addedFileWarnings(dir, hints),
    );

    let tree: string;
    const bulk = callsRemote ? survey.media : survey.bulk;
    const dropsBulk = bulk.size > 0 && !footprint.unproved && !reachesOut();
    if (dropsBulk) {
      tree = store.putTree(withoutBulk(survey.safe, bulk, module));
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
      widen: needsMore ? () => widened(snapshot, module) : undefined,
    };
    if (key) results.set(key, result);
    return result;
  }

  /** The rest of the folder may be anything, so what cannot be read there does not stop a module. */
  function widened(snapshot: Snapshot, module: ModuleFacts): Widened {
    try {
      const whole = snapshot.captureAll?.(module.footprint);
      if (!whole) return {};
      const { gaps, safe } = surveyOf(snapshot, whole);
      return { tree: store.putTree(safe), refusal: refusalFor(gaps, module) };
    } catch (error) {
      if (!(error instanceof UserError || hasCode(error, 'EACCES', 'EPERM', 'ENOENT'))) throw error;
      return {
        warnings: [
          `The module gets only the files that its code names, not the folders around it: ${messageOf(error)}`,
        ],
      };
    }
  }

  function surveyOf(snapshot: Snapshot, tree: Tree): Survey {
    const survey = surveys.get(tree) ?? surveyTree(tree, store, snapshot);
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
