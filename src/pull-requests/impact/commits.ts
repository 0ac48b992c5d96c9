// Fetches the commits of pull requests.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { idOf, keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import type { GitRepositorySpec } from '../../model/schema/sources.ts';
import { secretsOf } from '../../reconcile/inputs/fetched-source.ts';
import type { Home } from '../../reconcile/ports.ts';
import { fetchSource } from '../../source/fetch/fetch.ts';
import { decodeSecrets, type SourceSecrets } from '../../source/fetch/secrets.ts';
import { Unverified } from '../../source/git/verify/verify.ts';
import { includedNames } from '../../source/include/cycle.ts';
import { type Snapshot, storedSnapshot } from '../../source/snapshot.ts';
import type { Tree } from '../../source/tree.ts';
import { remembering } from '../../support/cache.ts';
import { UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import type { Forge, Pull } from '../forges/forge.ts';
import { isFetchedWithToken, type PreviewSettings } from '../settings/preview-settings.ts';
import { type ChangedManifests, changedManifests } from './manifest-change.ts';

/** A pull request's head and merge base, and what differs between them. */
export interface Comparison {
  base: Snapshot;
  head: Snapshot;
  paths: string[];
  manifests: ChangedManifests;
  /** For a preview that runs the merge base's code. It throws if the source's `verify` does not accept that commit. */
  verifyBase(): Promise<void>;
}

/** Well below the hour for which the content store keeps files that no record refers to. */
export const commitCacheMs = 20 * 60_000;

/** How long a comparison waits for a source in `spec.include` that is being fetched. */
const includeWait = { tries: 300, everyMs: 200 };

/** What a commit's files depend on besides the commit. */
interface Recipe extends Pick<PreviewSettings, 'source' | 'git'> {
  /** The digests of the sources in `spec.include`, as the objects have them now. */
  included: string[];
  /** The keys that have to have signed the commit. */
  keys?: Record<string, string>;
}

/** A home resolves sources only for objects, and reads nothing of one but its namespace and spec. */
const standInFor = (source: ObjectName): Terraform => ({
  ...source,
  uid: '',
  generation: 0,
  requests: {},
  spec: { sourceRef: { kind: 'GitRepository', name: source.name } },
});

export function createCommits(home: Home, forge: Forge, signal: AbortSignal) {
  const { store, cacheDir, trustHost } = home.sources;
  const trees = remembering<Tree>({ max: 50, ttl: commitCacheMs });
  const comparisons = remembering<Comparison>({ max: 50, ttl: commitCacheMs });
  // Fetches run one at a time, so that they can share a clone and download only what is new.
  const oneAtATime = pLimit(1);

  const readSecrets = (source: ObjectName, spec: GitRepositorySpec) =>
    secretsOf({ kind: 'GitRepository', ...source }, { kind: 'GitRepository', spec }, home.objects, () => {});

  async function secretsFor({ source, git, keys }: Recipe): Promise<SourceSecrets> {
    const isGeneric = !isFetchedWithToken(git);
    const read = await readSecrets(source, {
      ...git,
      verify: undefined,
      secretRef: isGeneric ? git.secretRef : undefined,
    });
    const secrets = decodeSecrets({ ...read, ...(keys && { verifySecret: keys }) });
    if (isGeneric) return secrets;
    const { username, password } = await forge.gitLogin();
    return { ...secrets, secret: { username: Buffer.from(username), password: Buffer.from(password) } };
  }

  async function includedDigest(ref: ObjectName): Promise<string> {
    for (let tries = 0; tries < includeWait.tries; tries++) {
      const included = await home.sources.resolve(standInFor(ref), [], () => {});
      if (included.state === 'failed') throw new UserError(`spec.include: ${included.message}`);
      if (included.state === 'ready') return included.snapshot.pinned?.digest ?? '';
      await sleep(includeWait.everyMs, undefined, { signal });
    }
    throw new UserError(`spec.include: ${idOf('GitRepository', ref)} has not been fetched yet.`);
  }

  /**
   * A preview runs the head's code, so `verify` holds for it too. A pull request has no tag, so its commit has to be signed
   * in every mode. The merge base needs no signature to be compared.
   */
  async function recipesFor({ source, git }: PreviewSettings): Promise<{ base: Recipe; head: Recipe }> {
    const names = includedNames({ kind: 'GitRepository', spec: git });
    const included = await Promise.all(names.map((name) => includedDigest({ namespace: source.namespace, name })));
    const base = { source, git: { ...git, verify: undefined }, included };
    if (!git.verify) return { base, head: base };
    const verify = { ...git.verify, mode: 'HEAD' as const };
    const { verifySecret: keys } = await readSecrets(source, { url: git.url, verify });
    return { base, head: { source, git: { ...git, verify }, included, keys } };
  }

  function cacheKey({ source, git, included, keys }: Recipe): string {
    const { url, ignore, recurseSubmodules, sparseCheckout, include, verify } = git;
    return sha256(
      canonicalJson([keyOf(source), url, ignore, recurseSubmodules, sparseCheckout, include, included, verify, keys]),
    );
  }

  function treeAt(recipe: Recipe, commit: string, name?: string): Promise<Tree> {
    const { source, git, included } = recipe;
    async function fetchRef(ref: GitRepositorySpec['ref']) {
      const dir = join(cacheDir, sha256(`pulls of ${idOf('GitRepository', source)}`).slice(0, 32));
      const options = { ...(await secretsFor(recipe)), included, trustHost, cacheDir: dir, store, signal };
      return oneAtATime(() => fetchSource({ kind: 'GitRepository', spec: { ...git, ref } }, options));
    }
    return trees(cacheKey(recipe) + commit, async () => {
      const { revision, tree } = await fetchRef({ commit }).catch((error: unknown) =>
        name && !(error instanceof Unverified) ? fetchRef({ name }) : Promise.reject(error),
      );
      // A fetch by ref name can bring a newer commit, which nobody has allowed to be planned.
      if (!revision.endsWith(commit)) throw new UserError('The pull request has moved on.');
      return tree;
    });
  }

  return async (settings: PreviewSettings, pull: Pull, baseCommit: string): Promise<Comparison> => {
    const recipes = await recipesFor(settings);
    return comparisons(cacheKey(recipes.head) + baseCommit + pull.head, async () => {
      const [before, after] = await Promise.all([
        treeAt(recipes.base, baseCommit),
        treeAt(recipes.head, pull.head, pull.headRef),
      ]);
      const base = storedSnapshot(store, { revision: `sha1:${baseCommit}`, digest: store.putTree(before) });
      const head = storedSnapshot(store, { revision: `sha1:${pull.head}`, digest: store.putTree(after) });
      const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
        (path) => before.get(path)?.hash !== after.get(path)?.hash || before.get(path)?.kind !== after.get(path)?.kind,
      );
      const verifyBase = async () => void (await treeAt(recipes.head, baseCommit));
      return { base, head, paths, manifests: changedManifests(paths, base.view, head.view), verifyBase };
    });
  };
}
