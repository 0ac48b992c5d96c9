import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { writeFiles } from '../files.ts';
import { toolBin } from '../tools.ts';

/** An environment in which git reads none of the user's configuration. */
export const isolatedGitEnv = {
  PATH: `${toolBin('lfs')}:${process.env.PATH}`,
  LC_ALL: 'C',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

/** A new repository on branch `main`, with no commit yet. */
export function gitRepo(dir) {
  mkdirSync(dir, { recursive: true });

  /** Runs git in the repository and returns its trimmed output. */
  const git = (...args) =>
    execFileSync('git', args, { cwd: dir, env: isolatedGitEnv, encoding: 'utf8', stdio: 'pipe' }).trim();

  /** Writes files as `writeFiles` does, commits all that is in the folder, and returns the commit's hash. */
  function commit(files, message = 'Change files') {
    writeFiles(dir, files);
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message', message);
    return git('rev-parse', 'HEAD');
  }

  git('init', '--quiet', '--template=', '--initial-branch=main');
  return { dir, url: pathToFileURL(dir).href, commit, git };
}
