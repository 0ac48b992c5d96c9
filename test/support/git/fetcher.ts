import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import which from 'which';
import { openContentStore } from '../../../src/source/content-store.ts';
import { fetchGit } from '../../../src/source/git/fetch.ts';
import { tempDir } from '../files.ts';
import { toolBin } from '../tools.ts';
import { gitRepo } from './git.ts';

/** A repository at `<root>/repo`, an empty home folder, and `fetch`, which returns the revision and each file's text. */
export function gitFetcher() {
  const root = tempDir();
  const home = tempDir();
  vi.stubEnv('HOME', home);
  vi.stubEnv('XDG_CONFIG_HOME', home);
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  vi.stubEnv('PATH', `${toolBin('ssh')}:${toolBin('lfs')}:${process.env.PATH}`);
  vi.stubEnv('no_proxy', '127.0.0.1');
  onTestFinished(() => void vi.unstubAllEnvs());

  const repo = gitRepo(join(root, 'repo'));
  const cacheDir = join(tempDir(), 'cache');
  const storeDir = tempDir();
  const store = openContentStore(storeDir);

  async function fetch({ secret = {}, ...fields } = {}, signal = undefined) {
    const buffers = Object.fromEntries(Object.entries(secret).map(([key, value]) => [key, Buffer.from(value)]));
    const source = { url: repo.url, timeoutMs: 120_000, trustHost: true, secret: buffers, ...fields };
    const { revision, tree } = await fetchGit(source, cacheDir, store, signal);
    const files = Object.fromEntries([...tree].map(([path, { hash }]) => [path, store.read(hash).toString()]));
    return { revision, tree, files };
  }
  return { root, home, repo, cacheDir, storeDir, store, fetch };
}

/** Commits a submodule, without cloning it. */
export function addSubmodule(repo, path, url, commit) {
  repo.git('config', '--file', '.gitmodules', `submodule.${path}.path`, path);
  repo.git('config', '--file', '.gitmodules', `submodule.${path}.url`, url);
  repo.git('add', '.gitmodules');
  repo.git('update-index', '--add', '--cacheinfo', `160000,${commit},${path}`);
  repo.git('commit', '--message', `Set ${path}`);
}

/** Records the arguments of each git that is started from now on. The function returned gives those since its last call. */
export function recordGit() {
  const dir = tempDir();
  const log = join(dir, 'log');
  writeFileSync(log, '');
  const script = `#!/bin/sh\nprintf '%s\\n' "$*" >> '${log}'\nexec '${which.sync('git')}' "$@"\n`;
  writeFileSync(join(dir, 'git'), script, { mode: 0o755 });
  vi.stubEnv('PATH', `${dir}:${process.env.PATH}`);
  return () => {
    const lines = readFileSync(log, 'utf8').split('\n').filter(Boolean);
    writeFileSync(log, '');
    return lines;
  };
}
