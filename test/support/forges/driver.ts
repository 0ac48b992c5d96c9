// What a test can do to a repository on any of the forges.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CommitStatus, Provider, User } from '../../../src/pull-requests/forges/forge.ts';
import { runProgram } from '../processes.ts';

export type Files = Record<string, string | null>;
export type MergeStyle = 'merge' | 'squash' | 'rebase' | 'fast-forward';

export interface PushOptions {
  /** The branch or commit to build on. The default is the branch itself, or `main` if it is new. */
  from?: string;
  /** Replaces what the branch had: builds on `from`, or on `main`. */
  force?: boolean;
  /** Pushes to the outsider's fork. That is the default for a branch that was opened from there. */
  fork?: boolean;
  /** A branch to merge in. */
  merge?: string;
}

export interface ForgeDriver {
  provider: Provider;
  apiUrl: string;
  repository: string;
  /** Readable without credentials. `main` starts with one commit. */
  cloneUrl: string;
  /** Of `users.bot`, who has write access and no more. */
  token: string;
  users: { maintainer: User; outsider: User; bot: User };
  /** Commits files (null removes one) and returns the commit. */
  push(branch: string, files: Files, options?: PushOptions): Promise<string>;
  /** Opens a pull request: as the maintainer, or as the outsider if it is from the fork. */
  open(branch: string, options?: { as?: User; fork?: boolean; base?: string }): Promise<number>;
  comment(number: number, body: string, as?: User): Promise<number>;
  deleteComment(number: number, id: number): Promise<void>;
  comments(number: number): Promise<{ id: number; author: string; body: string }[]>;
  /** The newest of each context. */
  statuses(commit: string): Promise<CommitStatus[]>;
  /** Merges as the maintainer, and returns the new tip of the base branch. */
  merge(number: number, style?: MergeStyle): Promise<string>;
  close(number: number): Promise<void>;
  addWebhook(url: string, secret: string): Promise<void>;
}

export const gitEnv = {
  PATH: process.env.PATH,
  LC_ALL: 'C',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

export const gitIn =
  (dir: string) =>
  async (...args: string[]) =>
    (await runProgram('git', ['-C', dir, ...args], gitEnv)).trim();

/** A working copy that makes the commits for a driver. */
export async function workingCopy(dir: string, origin: string) {
  mkdirSync(dir, { recursive: true });
  const git = gitIn(dir);
  await git('init', '--quiet', '--template=', '--initial-branch=main');
  const tips = new Map<string, string>();
  let count = 0;

  async function resolve(name: string) {
    if (name !== 'main') return tips.get(name) ?? name;
    // Merges move it on the forge.
    await git('fetch', '--quiet', origin, 'main');
    return 'FETCH_HEAD';
  }

  async function commit(branch: string, files: Files, { from, force, merge }: PushOptions = {}) {
    if (count++ > 0) {
      await git(
        'checkout',
        '--quiet',
        '--detach',
        await resolve(from ?? (tips.has(branch) && !force ? branch : 'main')),
      );
    }
    if (merge) await git('merge', '--quiet', '--no-ff', '--no-commit', await resolve(merge));
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      if (content === null) rmSync(join(dir, path), { recursive: true });
      else writeFileSync(join(dir, path), content);
    }
    await git('add', '--all');
    await git('commit', '--quiet', '--allow-empty', '--message', `Change ${count}`);
    const made = await git('rev-parse', 'HEAD');
    tips.set(branch, made);
    return made;
  }

  const send = (remote: string, branch: string, force = false, ref = `refs/heads/${branch}`) =>
    git('push', '--quiet', remote, `${force ? '+' : ''}${tips.get(branch)}:${ref}`);

  return { git, commit, send, resolve };
}
