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
import type { PreviewSettings } from './settings/preview-settings.ts';

/** A pull request's head and merge base, and what differs between them. */
export interface Comparison {
  base: Snapshot;
  head: Snapshot;
  paths: string[];
  manifests: ChangedManifests;
}

/** Well below the hour for which the content store keeps files that no record refers to. */
export const commitCacheMs = 20 * 60_000;

export function createCommits(home: Home, forge: Forge, signal: AbortSignal) {
  const { store, cacheDir, trustHost } = home.sources;
  const trees = remembering<Tree>({ max: 50, ttl: commitCacheMs });
  const comparisons = remembering<Comparison>({ max: 50, ttl: commitCacheMs });
  // Fetches run one at a time, so that they can share a clone and download only what is new.
  const oneAtATime = pLimit(1);

  async function secretFor({ source, git }: PreviewSettings): Promise<Record<string, Buffer> | undefined> {
    // Flux signs in to such a source as a GitHub App or through a cloud, so its Secret holds no login for Git.
    if ((git.provider ?? 'generic') !== 'generic') {
      const { username, password } = await forge.gitLogin();
      return { username: Buffer.from(username), password: Buffer.from(password) };
    }
    const definition = { kind: 'GitRepository' as const, spec: git };
    const found = await credentialsOf({ kind: definition.kind, ...source }, definition, home.objects, () => {});
    if (!found) return undefined;
    return Object.fromEntries(Object.entries(found.data).map(([key, value]) => [key, Buffer.from(value, 'base64')]));
  }

  const cacheKey = ({ source, git }: PreviewSettings) =>
    JSON.stringify([keyOf(source), git.url, git.ignore, git.recurseSubmodules]);

  function treeAt(settings: PreviewSettings, commit: string, name?: string): Promise<Tree> {
    async function fetchRef(ref: GitRepositorySpec['ref']) {
      const dir = join(cacheDir, sha256(`pulls of ${idOf('GitRepository', settings.source)}`).slice(0, 32));
      const options = { secret: await secretFor(settings), trustHost, cacheDir: dir, store, signal };
      return oneAtATime(() => fetchSource({ kind: 'GitRepository', spec: { ...settings.git, ref } }, options));
    }
    return trees(cacheKey(settings) + commit, async () => {
      if (settings.git.include?.length) throw new UserError('A source with spec.include cannot be previewed.');
      const { revision, tree } = await fetchRef({ commit }).catch((error: unknown) =>
        name ? fetchRef({ name }) : Promise.reject(error),
      );
      // A fetch by ref name can bring a newer commit, which nobody has allowed to be planned.
      if (!revision.endsWith(commit)) throw new UserError('The pull request has moved on.');
      return tree;
    });
  }

  return (settings: PreviewSettings, pull: Pull, baseCommit: string): Promise<Comparison> =>
    comparisons(cacheKey(settings) + baseCommit + pull.head, async () => {
      const [before, after] = await Promise.all([
        treeAt(settings, baseCommit),
        treeAt(settings, pull.head, pull.headRef),
      ]);
      const base = storedSnapshot(store, `sha1:${baseCommit}`, store.putTree(before));
      const head = storedSnapshot(store, `sha1:${pull.head}`, store.putTree(after));
      const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
        (path) => before.get(path)?.hash !== after.get(path)?.hash || before.get(path)?.kind !== after.get(path)?.kind,
      );
      return { base, head, paths, manifests: changedManifests(paths, base.view, head.view) };
    });
}
