import { appendFileSync, existsSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parseVersionOutput } from '../../src/engine/install/identify.ts';
import { defaultCacheDir, locateEngine } from '../../src/engine/install/locate.ts';
import { tempDir } from '../support/files.ts';
import { toolBin } from '../support/tools.ts';

const real = (name) => join(toolBin('engines'), name);

/** The mirror is no URL, so a test that reaches an installation by mistake downloads nothing. */
const options = (PATH, env = {}) => ({ env: { PATH, NIGARI_OPENTOFU_MIRROR: 'none', ...env }, cacheDir: tempDir() });

/** The real OpenTofu behind a script that counts its runs, padded to the given size. */
function countingTofu(bytes) {
  const dir = tempDir();
  const [path, log] = [join(dir, 'tofu'), join(dir, 'log')];
  writeFileSync(path, `#!/bin/sh\nprintf x >> ${log}\nexec ${real('tofu')} "$@"\n${'#'.repeat(200)}`, { mode: 0o755 });
  if (bytes) truncateSync(path, bytes);
  return { path, runs: () => (existsSync(log) ? readFileSync(log).length : 0) };
}

async function locateAfterRestart(choice, settings) {
  vi.resetModules();
  return (await import('../../src/engine/install/locate.ts')).locateEngine(choice, settings);
}

test('OpenTofu is preferred, and either engine can be chosen', async () => {
  const both = options(toolBin('engines'), { TF_CLI_CONFIG_FILE: join(tempDir(), 'missing'), TF_CLI_ARGS: '-bad' });
  const tofu = { name: 'tofu', path: real('tofu'), version: expect.stringMatching(/^1\.11\.\d+$/) };
  for (const choice of [undefined, 'tofu', 'opentofu', real('tofu')]) {
    expect(await locateEngine(choice, both)).toEqual(tofu);
  }
  const terraform = { name: 'terraform', path: real('terraform'), version: expect.stringMatching(/^1\.15\.\d+$/) };
  expect(await locateEngine('terraform', both)).toEqual(terraform);
});

test.each(['terraform', 'tofu'])('a lone terraform on the PATH that is really %s is known as such', async (name) => {
  const dir = tempDir();
  symlinkSync(real(name), join(dir, 'terraform'));
  expect(await locateEngine(undefined, options(dir))).toMatchObject({ name, path: join(dir, 'terraform') });
});

test('a missing or wrong engine is explained', async () => {
  const dir = tempDir();
  writeFileSync(join(dir, 'mute'), '#!/bin/sh\n', { mode: 0o755 });
  writeFileSync(join(dir, 'text'), '');
  await expect(locateEngine('terraform', options(undefined))).rejects.toThrow(/terraform is not on the PATH/);
  await expect(locateEngine(join(dir, 'gone'), options(dir))).rejects.toThrow(/There is no engine at/);
  await expect(locateEngine(join(dir, 'mute'), options(dir))).rejects.toThrow(/did not answer/);
  await expect(locateEngine(join(dir, 'text'), options(dir))).rejects.toThrow(/Cannot run .*EACCES/);
});

test('a binary is asked once, also across restarts, until it changes', async () => {
  const { path, runs } = countingTofu(40 * 2 ** 20);
  const settings = options('');
  const [engine] = await Promise.all([1, 2, 3].map(() => locateEngine(path, settings)));
  expect(await locateAfterRestart(path, settings)).toEqual(engine);
  expect(runs()).toBe(1);
  appendFileSync(path, '\n');
  await locateEngine(path, settings);
  expect(runs()).toBe(2);
});

test('a shim is asked again after a restart', async () => {
  const { path, runs } = countingTofu();
  const settings = options('');
  await locateEngine(path, settings);
  await locateEngine(path, settings);
  await locateAfterRestart(path, settings);
  expect(runs()).toBe(2);
});

test('a cache that cannot be written does no harm', async () => {
  const { path } = countingTofu(40 * 2 ** 20);
  expect(await locateEngine(path, { ...options(''), cacheDir: join(path, 'cache') })).toMatchObject({ name: 'tofu' });
});

test('the version is found amid any warnings', () => {
  const versions = fc.stringMatching(/^\d\.\d{1,2}\.\d(-rc\d)?$/);
  fc.assert(
    fc.property(fc.string(), versions, fc.string(), (before, version, after) => {
      const output = `${before}\n${JSON.stringify({ terraform_version: version }, null, 2)}\n${after}`;
      expect(parseVersionOutput(output)).toEqual({ name: 'tofu', version });
    }),
  );
});

test.each([
  [{ NIGARI_CACHE_DIR: '/own', XDG_CACHE_HOME: '/xdg' }, '/own'],
  [{ XDG_CACHE_HOME: '/xdg', HOME: '/home/u' }, '/xdg/nigari'],
  [{ XDG_CACHE_HOME: 'relative', HOME: '/home/u' }, '/home/u/.cache/nigari'],
])('the cache for %j is %s', (env, dir) => {
  expect(defaultCacheDir(env)).toBe(dir);
});
