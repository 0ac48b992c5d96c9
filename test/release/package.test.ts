import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from '../support/cli.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { gitRepo } from '../support/git/git.ts';
import { engineEnv, repoRoot } from '../support/tools.ts';

const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_|^NODE_ENV$/.test(name))),
  ...engineEnv,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};

async function succeed(cwd, command, ...args) {
  const result = await start(command, args, { cwd, env }).exited;
  expect(result.code, result.all).toBe(0);
  return result.stdout;
}

test('a fresh clone starts, and both its packed and its Git form install a working nigari', async () => {
  const dir = tempDir();
  const clone = gitRepo(join(dir, 'clone'));
  const files = execFileSync('git', ['ls-files', '-coz', '--exclude-standard'], { cwd: repoRoot, encoding: 'utf8' });
  for (const file of files.split('\0').filter((name) => name && existsSync(join(repoRoot, name)))) {
    cpSync(join(repoRoot, file), join(clone.dir, file));
  }
  clone.commit({});

  const tour = await succeed(clone.dir, 'npm', 'start');
  expect(tour).toMatch(/will be created.*greeting = "Hello, World!".*Approved rollout-.*postgres:.*What to try next/s);
  const packed = (await succeed(clone.dir, 'npm', 'pack', '--silent', '--pack-destination', dir))
    .trim()
    .split('\n')
    .at(-1);

  for (const [name, source] of Object.entries({ packed: join(dir, packed), git: `git+${clone.url}` })) {
    const user = join(dir, name);
    mkdirSync(user);
    writeFiles(user, { 'package.json': '{}' });
    await succeed(user, 'npm', 'install', source);
    const output = await succeed(user, 'node_modules/.bin/nigari', 'run', '-f', 'node_modules/nigari/examples/hello');
    expect(output).toContain('TerraformAppliedSucceed');
  }
}, 400_000);
