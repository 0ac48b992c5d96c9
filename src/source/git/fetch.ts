import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { withDeadline } from '../../support/deadline.ts';
import { UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { timerDelay } from '../../support/time.ts';
import type { ContentStore } from '../content-store.ts';
import { intactTree } from '../fetch/cache.ts';
import { includedFiles } from '../include/files.ts';
import { type Fetched, treeFormat } from '../tree.ts';
import { accessTo } from './access/access.ts';
import { type GitProxy, openProxy, throughProxy } from './access/proxy.ts';
import { type GitCache, openGitCache } from './cache.ts';
import { downloadNewest } from './download.ts';
import { storeFiles } from './files/contents.ts';
import type { WithLfsAccess } from './files/lfs.ts';
import { sparseFilter } from './files/sparse.ts';
import { listFiles, type OpenRepo } from './files/walk.ts';
import { resolveRef, revisionOf } from './refs.ts';
import { type Git, gitWith } from './run.ts';
import { scratchIn } from './scratch.ts';
import type { GitSource } from './source.ts';
import { parseRemote, type Remote } from './url.ts';
import type { CheckPlace } from './verify/program.ts';
import { objectsToVerify, verifyObjects } from './verify/verify.ts';

/** The share of the remaining time that Git LFS may take, so that a slow download does not fail the whole fetch. */
const lfsShare = 0.75;

/**
 * Fetches a Git source into the store. `cacheDir` belongs to this one source; processes may share it and be killed at
 * any instant. If `signal` aborts, the call rejects with its reason.
 */
export async function fetchGit(
  source: GitSource,
  cacheDir: string,
  store: ContentStore,
  signal?: AbortSignal,
): Promise<Fetched> {
  const sourceRemote = parseRemote(source.url);
  if (sourceRemote.transport === 'file' && !source.trustHost) {
    throw new UserError('A file URL is not allowed on a cluster. Use an https or ssh URL.');
  }

  const timeoutMs = timerDelay(source.timeoutMs);
  const endsAt = performance.now() + timeoutMs;
  const work = scratchIn(resolve(cacheDir), timeoutMs);
  // Keys stay out of the cache, which may be backed up or saved between CI jobs.
  const keys = scratchIn(tmpdir(), timeoutMs);
  const fix = 'Check that this machine can reach the server, or raise timeout.';
  let proxy: GitProxy | undefined;
  try {
    proxy = source.proxy && (await openProxy(source.proxy, keys.newPath));
    return await withDeadline({ signal, timeoutMs, what: `Fetching ${sourceRemote.url}`, fix }, (stopping) => {
      const connect = (remote: Remote, until = stopping) => {
        const access = accessTo(remote, sourceRemote, source, keys.write);
        return gitWith(proxy ? throughProxy(access, remote, proxy) : access, until);
      };
      const withLfsAccess: WithLfsAccess = (remote, download) => {
        const timeoutMs = Math.max(Math.floor(((endsAt - performance.now()) * lfsShare) / 100) * 100, 0);
        const deadline = {
          signal: stopping,
          timeoutMs,
          what: 'git-lfs',
          fix: 'The next fetch goes on. Or raise timeout.',
        };
        return withDeadline(deadline, (until) => download(connect(remote, until)));
      };
      const tools = { connect, withLfsAccess, checkPlace: { scratch: keys, signal: stopping } };
      return fetchFrom(sourceRemote, source, tools, openGitCache(resolve(cacheDir), work), store);
    });
  } catch (error) {
    throw (error instanceof UserError && proxy?.failure) || error;
  } finally {
    proxy?.close();
    keys.remove();
    work.remove();
  }
}

interface Tools {
  connect(remote: Remote): Git;
  withLfsAccess: WithLfsAccess;
  checkPlace: CheckPlace;
}

async function fetchFrom(
  sourceRemote: Remote,
  source: GitSource,
  { connect, withLfsAccess, checkPlace }: Tools,
  cache: GitCache,
  store: ContentStore,
): Promise<Fetched> {
  const git = connect(sourceRemote);
  const targets = await resolveRef(git, sourceRemote.url, source.ref);
  const { ignore, recurseSubmodules, trustHost, sparseCheckout, include = [], verify } = source;
  const choices = [ignore, recurseSubmodules, trustHost, sparseCheckout, include, verify && (verify.mode ?? 'HEAD')];
  const key = sha256(JSON.stringify([treeFormat, sourceRemote.url, targets, ...choices]));
  const last = cache.last();
  const unchanged = last?.key === key && !last.incomplete && intactTree(store, last.treeDigest);
  if (unchanged && (!verify || last.signed?.length)) {
    // A key may have been removed or have expired since.
    if (verify) await verifyObjects(last.signed ?? [], verify, checkPlace);
    return { revision: last.revision, tree: unchanged };
  }

  const repo = { remote: sourceRemote, git, dir: cache.takeRepo(sourceRemote.url, '') };
  const openSubmodule: OpenRepo = (remote, path) => ({
    remote,
    git: connect(remote),
    dir: cache.takeRepo(remote.url, path),
  });
  const target = await downloadNewest(repo, targets);
  // Before anything in the commit, such as the URL of a submodule, is acted on.
  const signed = verify ? await objectsToVerify(repo, target, verify) : [];
  if (verify) await verifyObjects(signed, verify, checkPlace);

  const sparse = sparseFilter(sparseCheckout);
  const files = await listFiles(repo, target.commit, sparse, recurseSubmodules ? openSubmodule : undefined);
  const paths = [...files.files.map(({ path }) => path), ...files.submodules];
  sparse.refuseMissing(paths);
  const included = includedFiles(include, paths, store);
  const { tree, ...rest } = await storeFiles(files, included, ignore, store, last?.blobs ?? {}, withLfsAccess);
  const revision = revisionOf(target);
  cache.save({ key, revision, treeDigest: store.putTree(tree), signed, ...rest });
  return { revision, tree };
}
