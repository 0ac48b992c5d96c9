// Which files of a source are inputs of a module, and what stands for each in the fingerprint.

import { LRUCache } from 'lru-cache';
import type { Footprint } from '../../model/inputs/module.ts';
import { isStoredPlan } from '../../model/records/stored-plan.ts';
import { hintedBy, type PlacedHint, placeHints } from '../../module/paths/hinted.ts';
import { hintsInText } from '../../module/paths/hints.ts';
import type { ContentStore } from '../../source/content-store.ts';
import { isMedia } from '../../source/flux/exclusions.ts';
import { type Entry, isInFootprint, type SourceView } from '../../source/tree.ts';
import { atMost } from '../../support/cache.ts';
import { sha256 } from '../../support/hash.ts';

const ownManifest = /\bapiVersion["']?\s*:\s*["']?(infra\.contrib\.fluxcd\.io|source\.toolkit\.fluxcd\.io)\//;

const field = String.raw`["']?approvePlan["']?[ \t]*:[ \t]*["']?[^\s"',{}]*["']?`;
/** Each matches the field with the separators that adding it has added. The group is what stays. */
const approvals = [
  // A line of YAML, also in a comment.
  String.raw`()\r?\n[ \t#]*(?!")${field}(?:[ \t]+#[^\r\n]*|[ \t]*)(?=[\r\n]|$)`,
  // In JSON or a flow mapping: after another field, right after the brace, or on the first line.
  String.raw`(),\s*${field}`,
  String.raw`(\{)${field}(?:, ?)?`,
  String.raw`(\{\s+)${field},\s*`,
  // A line of YAML with a quoted key.
  String.raw`()\r?\n[ \t]*${field}(?=[\r\n]|$)`,
].map((form) => new RegExp(form, 'g'));

/** A manifest's text as it is with any value of `approvePlan`, or with none. */
export const withoutApprovals = (text: string): string =>
  approvals.reduce((rest, form) => rest.replace(form, '$1'), text);

/** Larger files are not searched for paths. */
export const scriptBytes = 2 ** 18;
/** Larger files are data. */
const manifestBytes = 16 * 2 ** 20;

interface Reading {
  view: SourceView;
  dir: string;
  footprint: Footprint;
  hints: PlacedHint[];
  opaque: boolean;
}

export function createCounter(store: ContentStore) {
  /** For a file that holds Terraform or Flux source objects, its hash without approvals. Otherwise `''`. */
  const manifests = new LRUCache<string, string>({
    ...atMost(100_000),
    memoMethod(hash) {
      const text = store.size(hash) > manifestBytes ? '' : store.read(hash).toString('latin1');
      return ownManifest.test(text) ? sha256(Buffer.from(withoutApprovals(text), 'latin1')) : '';
    },
  });
  const climbing = new LRUCache<string, boolean>({
    ...atMost(100_000),
    memoMethod: (hash) => store.size(hash) <= scriptBytes && store.read(hash).includes('../'),
  });

  const manifestHash = (path: string, { hash }: Entry) => (/\.(ya?ml|json)$/.test(path) && manifests.memo(hash)) || '';

  /** Whether a file counts only if the module points at it. */
  const needsHint = (path: string, entry: Entry) => Boolean(entry.incidental || manifestHash(path, entry));

  /** A program that runs during the plan reads what its own text names. */
  function hintsInScripts(entries: [string, Entry][], { dir, hints }: Reading): PlacedHint[] {
    const named = new Set(hints.map(({ path }) => path));
    return entries
      .filter(([path, entry]) => named.has(path) && !needsHint(path, entry) && store.size(entry.hash) <= scriptBytes)
      .flatMap(([, { hash }]) => placeHints(hintsInText(store.read(hash).toString()), { root: dir, module: dir }));
  }

  /** Of the entries that a module may read, those that count. The commit that carries an approval changes none. */
  function count(reachable: [string, Entry][], reading: Reading): [string, Entry][] {
    const { view, footprint, hints } = reading;
    const entries = reachable.filter(([path, { kind }]) => kind !== 'folder' && !isStoredPlan(path));
    if (!entries.some(([path, entry]) => needsHint(path, entry))) return entries;

    const links = entries.flatMap(([path, { kind }]) => (kind === 'symlink' ? [path] : []));
    const isHinted = hintedBy([...hints, ...(footprint.unproved ? hintsInScripts(entries, reading) : [])], view, links);
    const listsAnywhere = hints.some(({ path, listedIn }) => listedIn && path === undefined);
    const readsAnywhere =
      footprint.unproved && (reading.opaque || climbs(entries.filter(([path]) => isInFootprint(path, footprint))));
    const mayBeRead = (path: string) =>
      isInFootprint(path, footprint)
        ? listsAnywhere || (footprint.unproved && isMedia(path))
        : readsAnywhere && isMedia(path);
    return entries
      .filter(
        ([path, entry]) =>
          !needsHint(path, entry) ||
          footprint.files.includes(path) ||
          isHinted(path) ||
          (entry.incidental && mayBeRead(path)),
      )
      .map(([path, entry]) => [path, { ...entry, hash: manifestHash(path, entry) || entry.hash }]);
  }

  /** Whether a script or a data file holds a relative path that may leave its folder. */
  const climbs = (entries: [string, Entry][]): boolean =>
    entries.some(
      ([path, { kind, hash }]) => kind !== 'symlink' && !/\.(tf|tofu|md)$/.test(path) && climbing.memo(hash),
    );

  return { count, needsHint, manifestHash, climbs };
}
