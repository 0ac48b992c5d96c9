// Fetches the commits of pull requests.
import { join } from 'node:path';
import pLimit from 'p-limit';
import { idOf, keyOf } from '../model/objects.ts';
import type { GitRepositorySpec } from '../model/schema/sources.ts';
import { credentialsOf } from '../reconcile/inputs/credentials.ts';
import type { Home } from '../reconcile/ports.ts';
import { fetchSource } from '../source/fetch/fetch.ts';
import { type Snapshot, storedSnapshot } from '../source/snapshot.ts';
import type { Tree } from '../source/tree.ts';
import { remembering } from '../support/cache.ts';
import { UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import type { Forge, Pull } from './forges/forge.ts';
import { type ChangedManifests, changedManifests } from './manifest-change.ts';
import type { Target } from './settings/target.ts';

/** A pull request's head beside the commit that it started from. */
export interface Comparison {
  base: Snapshot;
  head: Snapshot;
  paths: string[];
  manifests: ChangedManifests;
}

/** The store keeps files that nothing names for an hour. */
export const keptMs = 20 * 60_000;

export function createCommits(home: Home, forge: Forge, signal: AbortSignal) {
  const { store, cacheDir, trustHost } = home.sources;
  const trees = remembering<Tree>({ max: 50, ttl: keptMs });
  const comparisons = remembering<Comparison>({ max: 50, ttl: keptMs });
  // The fetches of a source share a clone, so that each brings only what is new.
  const inTurn = pLimit(1);

  async function secretFor({ source, git }: Target): Promise<Record<string, Buffer> | undefined> {
    const definition = { kind: 'GitRepository' as const, spec: git };
    // Flux signs in to such a source as an App or through a cloud, which only the forge's own token can stand in for.
    const byForge = (git.provider ?? 'generic') !== 'generic';
    const found = byForge
      ? undefined
      : await credentialsOf({ kind: definition.kind, ...source }, definition, home.objects, () => {});
    const entries = byForge
      ? Object.entries(await forge.gitLogin()).map(([key, value]) => [key, Buffer.from(value)])
      : found && Object.entries(found.data).map(([key, value]) => [key, Buffer.from(value, 'base64')]);
    return entries && Object.fromEntries(entries);
  }

  const identity = ({ source, git }: Target) =>
    JSON.stringify([keyOf(source), git.url, git.ignore, git.recurseSubmodules]);

  function treeAt(target: Target, commit: string, name?: string): Promise<Tree> {
    async function fetchRef(ref: GitRepositorySpec['ref']) {
      const dir = join(cacheDir, sha256(`pulls of ${idOf('GitRepository', target.source)}`).slice(0, 32));
      const options = { secret: await secretFor(target), trustHost, cacheDir: dir, store, signal };
      return inTurn(() => fetchSource({ kind: 'GitRepository', spec: { ...target.git, ref } }, options));
    }
    return trees(identity(target) + commit, async () => {
      if (target.git.include?.length) throw new UserError('A source with spec.include cannot be previewed.');
      const { revision, tree } = await fetchRef({ commit }).catch((error: unknown) =>
        name ? fetchRef({ name }) : Promise.reject(error),
      );
      // Only the commit that was allowed may be planned.
      if (!revision.endsWith(commit)) throw new UserError('The pull request has moved on.');
      return tree;
    });
  }

  return (target: Target, pull: Pull, baseCommit: string): Promise<Comparison> =>
    comparisons(identity(target) + baseCommit + pull.head, async () => {
      const [before, after] = await Promise.all([treeAt(target, baseCommit), treeAt(target, pull.head, pull.headRef)]);
      const base = storedSnapshot(store, `sha1:${baseCommit}`, store.putTree(before));
      const head = storedSnapshot(store, `sha1:${pull.head}`, store.putTree(after));
      const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
        (path) => before.get(path)?.hash !== after.get(path)?.hash || before.get(path)?.kind !== after.get(path)?.kind,
      );
      return { base, head, paths, manifests: changedManifests(paths, base.view, head.view) };
    });
}
