// An earlier release of nigari, built from its archive in releases/.
//
// The tests run it, rather than load data that it once wrote. A saved plan holds absolute paths and the engine's exact
// version, and records on a cluster belong to an object's uid. Loaded elsewhere, such data would test a restore or a
// change of engine, and not an upgrade.
import { execFile } from 'node:child_process';
import { mkdtempSync, realpathSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Sqlite from 'libsql';
import { extract } from 'tar';
import { afterAll, beforeAll, expect } from 'vitest';
import { start } from '../support/cli.ts';
import { removeScratch } from '../support/scratch.ts';
import { repoRoot } from '../support/tools.ts';

/** Builds the release before the file's tests. The result gives its commands, for a world and the options of its home. */
export function useRelease(commit: string) {
  let dir: string;
  beforeAll(async () => {
    dir = realpathSync(mkdtempSync(join(tmpdir(), 'nigari-release-')));
    await extract({ file: join(repoRoot, 'test/upgrade/releases', `${commit}.tar.gz`), cwd: dir });
    // Installing the release's own packages takes half a minute. So a package that it imports has to stay installed.
    symlinkSync(join(repoRoot, 'node_modules'), join(dir, 'node_modules'));
    await promisify(execFile)(process.execPath, ['scripts/build.js'], { cwd: dir });
  });
  afterAll(() => removeScratch(dir));

  return (world: { dir: string; env: NodeJS.ProcessEnv }, homeArgs: string[]) => {
    const startOld = (...args: string[]) =>
      start(process.execPath, [join(dir, 'dist/nigari.js'), ...homeArgs, ...args], { cwd: world.dir, env: world.env });
    const cli = (...args: string[]) => startOld(...args).exited;
    async function json(...args: string[]) {
      const result = await cli(...args, '-o', 'json');
      expect(result.code, result.all).toBe(0);
      return result.json();
    }
    return { start: startOld, cli, json };
  };
}

/** Reads the version of a data folder's database. Opening it through nigari's own code would migrate it. */
export function databaseVersion(data: string): number {
  const sqlite = new Sqlite(join(data, 'nigari.db'));
  try {
    return (sqlite.prepare('PRAGMA user_version').all() as [{ user_version: number }])[0].user_version;
  } finally {
    sqlite.close();
  }
}
