import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../support/errors.ts';
import { GitFailure } from './failure.ts';
import type { ResolvedRef } from './refs.ts';
import type { Git } from './run.ts';
import type { Remote } from './url.ts';

/** A local bare repository, and the remote that fills it. */
export interface Repo {
  dir: string;
  remote: Remote;
  git: Git;
}

/** Names the last commit fetched, so that the server sends only what the next one changes. */
const tip = 'refs/nigari/tip';

/** What git says when a server refuses a shallow fetch of a single commit. */
const needsHistory = /unadvertised object|not our ref|does not support shallow|couldn't find remote ref/;

/** Brings a commit into the repository, without its history where the server allows that. */
export async function download(repo: Repo, target: ResolvedRef): Promise<void> {
  if (target.verify) return downloadHistory(repo, target);
  const tipFile = join(repo.dir, tip);
  if (existsSync(tipFile) && readFileSync(tipFile, 'utf8').trim() === target.commit) return;
  try {
    await fetchRefs(repo, ['--depth=1'], [`+${target.commit}:${tip}`]);
  } catch (error) {
    if (!(error instanceof GitFailure && needsHistory.test(error.detail))) throw error;
    await downloadHistory(repo, target);
  }
}

/** Downloads targets that tie as versions and, as Flux does, picks the one that was committed last. */
export async function downloadNewest(repo: Repo, targets: ResolvedRef[]): Promise<ResolvedRef> {
  const dated: { target: ResolvedRef; time: number }[] = [];
  for (const target of targets) {
    await download(repo, target);
    if (targets.length === 1) return target;
    const commit = await repo.git(['cat-file', 'commit', target.commit], { repo: repo.dir });
    dated.push({ target, time: Number(/^committer .* (\d+) \S+$/m.exec(commit.toString())?.[1] ?? 0) });
  }
  return dated.reduce((newest, next) => (next.time >= newest.time ? next : newest)).target;
}

async function downloadHistory(repo: Repo, { commit, ref }: ResolvedRef): Promise<void> {
  const refspecs = ref ? [`+${ref}:${tip}`] : ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'];
  await fetchRefs(repo, existsSync(join(repo.dir, 'shallow')) ? ['--unshallow'] : [], refspecs);
  try {
    await repo.git(ref ? ['merge-base', '--is-ancestor', commit, tip] : ['cat-file', '-e', commit], { repo: repo.dir });
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    const where = ref ? ` on ${ref}` : '';
    throw new UserError(`${repo.remote.url} has no commit ${commit}${where}. Push it, or refer to another commit.`);
  }
}

function fetchRefs({ git, dir, remote }: Repo, flags: string[], refspecs: string[]): Promise<Buffer> {
  const plain = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc', '--no-write-fetch-head'];
  return git(['fetch', ...plain, ...flags, '--', remote.url, ...refspecs], { repo: dir });
}
