import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { condaVersions, findCondaManager } from '../../src/engine/install/conda.ts';
import { installOpenTofu } from '../../src/engine/install/install.ts';
import { locateEngine } from '../../src/engine/install/locate.ts';
import { cachedOpenTofu, fallbackOpenTofu, pinnedOpenTofu, seriesOf } from '../../src/engine/install/paths.ts';
import { checksumOf, releaseAsset, releasePlatform } from '../../src/engine/install/release.ts';
import { locateTerragrunt, pinnedTerragrunt } from '../../src/engine/install/terragrunt.ts';
import { sha256 } from '../../src/support/hash.ts';
import { tempDir } from '../support/files.ts';
import { listen } from '../support/git/servers.ts';
import { toolBin } from '../support/tools.ts';

const tofu = readFileSync(join(toolBin('engines'), 'tofu'));
const archive = zipSync({ LICENSE: Buffer.from('text'), tofu }, { level: 0 });
const archiveHash = sha256(archive);

/** Options under which no engine and no conda manager is found, and releases come from a loopback server. */
async function withMirror({ checksum = archiveHash, intercept } = {}) {
  const asset = releaseAsset('tofu', pinnedOpenTofu);
  const files = {
    [`/v${pinnedOpenTofu}/${asset}`]: archive,
    [`/v${pinnedOpenTofu}/tofu_${pinnedOpenTofu}_SHA256SUMS`]: `${'0'.repeat(64)}  ${asset}.sig\n${checksum}  ${asset}\n`,
  };
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    if (!intercept?.(request)) response.writeHead(files[request.url] ? 200 : 404).end(files[request.url]);
  });
  const env = { PATH: tempDir(), NIGARI_OPENTOFU_MIRROR: `http://127.0.0.1:${await listen(server)}/` };
  const cacheDir = tempDir();
  const path = cachedOpenTofu(cacheDir);
  return { options: { env, cacheDir }, path, requests, left: () => readdirSync(dirname(path)) };
}

function installInChild(options) {
  const script = `
    const { installOpenTofu } = await import(${JSON.stringify(new URL('../../src/engine/install/install.ts', import.meta.url).href)});
    await installOpenTofu(${JSON.stringify(options)});`;
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], { stdio: 'inherit' });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('a conda manager installs the newest series that it has, when the release cannot be had', async () => {
  const { options } = await withMirror();
  const manager = findCondaManager(process.env);
  symlinkSync(manager, join(options.env.PATH, manager.split('/').at(-1)));
  const env = { ...process.env, ...options.env, NIGARI_OPENTOFU_MIRROR: `${options.env.NIGARI_OPENTOFU_MIRROR}empty` };
  const hasPinned = (await condaVersions(manager, 'tofu', env)).includes(pinnedOpenTofu);
  const expected = hasPinned ? pinnedOpenTofu : fallbackOpenTofu;
  const path = cachedOpenTofu(options.cacheDir, expected);
  const engine = await locateEngine(undefined, { ...options, env });
  expect([engine.path, seriesOf(engine.version)]).toEqual([path, seriesOf(expected)]);
  expect(readdirSync(dirname(path))).toEqual(['tofu']);
  expect(await locateEngine(undefined, options)).toEqual(engine);
});

test('the release is downloaded once for all callers, and is then found in the cache', async () => {
  const { options, path, requests } = await withMirror();
  const engines = await Promise.all([undefined, 'tofu', 'opentofu'].map((choice) => locateEngine(choice, options)));
  for (const engine of [...engines, await locateEngine(undefined, options)]) {
    expect(engine).toMatchObject({ name: 'tofu', path });
  }
  expect(requests).toHaveLength(2);
});

test('the release is the fallback when the conda manager fails', async () => {
  const { options, path } = await withMirror();
  writeFileSync(join(options.env.PATH, 'conda'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  const lines = [];
  expect(await installOpenTofu({ ...options, onProgress: (line) => lines.push(line) })).toBe(path);
  expect(lines.join('\n')).toMatch(/Could not install OpenTofu from conda-forge\n.*official release.*\nInstalled/);
});

test('a wrong checksum installs nothing', async () => {
  const { options, left } = await withMirror({ checksum: 'f'.repeat(64) });
  await expect(installOpenTofu(options)).rejects.toThrow(/The checksum of tofu_.* but .* says ffff/);
  expect(left()).toEqual([]);
});

test('a missing release is explained, and does not stand in the way of another', async () => {
  const { options, path } = await withMirror();
  await expect(installOpenTofu(options, '1.12.99')).rejects.toThrow(/SHA256SUMS: HTTP 404.\nPut tofu or terraform/);
  expect(await installOpenTofu(options)).toBe(path);
});

test('after a kill, two processes can install at once, and what was left is removed', async () => {
  let victim = null;
  const intercept = (request) => request.url.endsWith('.zip') && victim.kill('SIGKILL');
  const { options, path, left } = await withMirror({ intercept });
  victim = installInChild(options);
  await once(victim, 'exit');
  expect(left()).toEqual([expect.stringMatching(/^partial-/)]);
  utimesSync(join(dirname(path), left()[0]), 0, 0);

  const exits = await Promise.all([1, 2].map(() => once(installInChild(options), 'exit')));
  expect(exits.map(([code]) => code)).toEqual([0, 0]);
  expect(left()).toEqual(['tofu']);
  expect(readFileSync(path).equals(tofu)).toBe(true);
});

test.each(['conda-forge', 'its release'])(
  'Terragrunt is installed from %s, and then found in the cache',
  async (from) => {
    const binary = readFileSync(join(toolBin('terragrunt'), 'terragrunt'));
    const asset = `terragrunt_${releasePlatform()}`;
    const files = { [asset]: binary, SHA256SUMS: `${sha256(binary)}  ${asset}\n` };
    const server = createServer(({ url }, response) => {
      const file = from === 'its release' && files[url.replace(`/v${pinnedTerragrunt}/`, '')];
      response.writeHead(file ? 200 : 404).end(file || '');
    });
    const bare = { PATH: tempDir(), XDG_CACHE_HOME: tempDir() };
    const manager = findCondaManager(process.env);
    if (from === 'conda-forge') symlinkSync(manager, join(bare.PATH, manager.split('/').at(-1)));
    const env = { ...process.env, ...bare, NIGARI_TERRAGRUNT_MIRROR: `http://127.0.0.1:${await listen(server)}` };
    const path = await locateTerragrunt(env, () => {});
    expect(path.startsWith(bare.XDG_CACHE_HOME)).toBe(true);
    expect(execFileSync(path, ['--version'], { encoding: 'utf8' })).toContain('terragrunt version');
    const lines = [];
    expect([await locateTerragrunt(env, (line) => lines.push(line)), lines]).toEqual([path, []]);
  },
);

test('assets are named as in the official release', () => {
  expect(releaseAsset('tofu', '1.11.5', 'linux', 'x64')).toBe('tofu_1.11.5_linux_amd64.zip');
  expect(releaseAsset('tofu', '1.11.5', 'darwin', 'arm64')).toBe('tofu_1.11.5_darwin_arm64.zip');
  expect(() => releaseAsset('tofu', '1.11.5', 'aix', 'ppc64')).toThrow(/not aix on ppc64/);
});

test('a checksum is found by the exact name', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.stringMatching(/^[ab.]{1,3}$/)), fc.constantFrom('\n', '\r\n'), (names, end) => {
      const sums = names.map((name) => `${sha256(name)}  ${name}${end}`).join('');
      expect([...names, 'c'].map((name) => checksumOf(sums, name))).toEqual([...names.map(sha256), undefined]);
    }),
  );
});
