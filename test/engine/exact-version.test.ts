import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findCondaManager } from '../../src/engine/install/conda.ts';
import { locateEngine } from '../../src/engine/install/locate.ts';
import { cachedEngine } from '../../src/engine/install/paths.ts';
import { releaseAsset } from '../../src/engine/install/release.ts';
import { sha256 } from '../../src/support/hash.ts';
import { tempDir } from '../support/files.ts';
import { listen } from '../support/git/servers.ts';
import { toolBin } from '../support/tools.ts';

const real = (name) => join(toolBin('engines'), name);
const versionOf = async (name) => (await locateEngine(real(name), { env: {}, cacheDir: tempDir() })).version;

/** Options with an empty PATH and loopback mirrors, which serve `binary` as the given release. */
async function withRelease(name, version, binary = `#!/bin/sh\nexec ${real(name)} "$@"\n`) {
  const folder = name === 'tofu' ? `/tofu/v${version}` : `/terraform/${version}`;
  const asset = releaseAsset(name, version);
  const archive = zipSync({ [name]: Buffer.from(binary) });
  const sums = `${folder}/${name}_${version}_SHA256SUMS`;
  const files = { [`${folder}/${asset}`]: archive, [sums]: `${sha256(archive)}  ${asset}\n` };
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.writeHead(files[url] ? 200 : 404).end(files[url]);
  });
  const base = `http://127.0.0.1:${await listen(server)}`;
  const env = { PATH: tempDir(), NIGARI_OPENTOFU_MIRROR: `${base}/tofu`, NIGARI_TERRAFORM_MIRROR: `${base}/terraform` };
  return { options: { env, cacheDir: tempDir(), version }, requests, files, sums };
}

test('conda gives the exact version, although other engines are on the PATH', async () => {
  const { options, requests } = await withRelease('tofu', '1.9.1');
  const manager = findCondaManager(process.env);
  for (const path of [manager, real('tofu'), real('terraform')])
    symlinkSync(path, join(options.env.PATH, basename(path)));
  const engine = { name: 'tofu', version: '1.9.1', path: cachedEngine(options.cacheDir, 'tofu', '1.9.1') };
  expect(await locateEngine(undefined, { ...options, env: { ...process.env, ...options.env } })).toEqual(engine);
  expect(await locateEngine(real('tofu'), options)).toEqual(engine);
  expect(requests).toEqual([]);
});

test.each(['tofu', 'terraform'])('%s is taken from the PATH, else from its release, once', async (name) => {
  const version = await versionOf(name);
  const { options, requests } = await withRelease(name, version);
  const onPath = { ...options, version: `v${version}\n`, env: { ...options.env, PATH: toolBin('engines') } };
  expect(await locateEngine(name, onPath)).toEqual({ name, version, path: real(name) });
  expect(await locateEngine(real(name), options)).toEqual({ name, version, path: real(name) });
  expect(requests).toEqual([]);

  writeFileSync(join(options.env.PATH, name), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  const engine = { name, version, path: cachedEngine(options.cacheDir, name, version) };
  expect(await Promise.all([1, 2].map(() => locateEngine(name, options)))).toEqual([engine, engine]);
  expect(await locateEngine(name, options)).toEqual(engine);
  expect(requests).toHaveLength(2);
});

test('a binary that reports another version is not installed', async () => {
  const { options } = await withRelease('terraform', '1.5.7');
  await expect(locateEngine(real('terraform'), options)).rejects.toThrow(/Terraform 1.5.7.*reports Terraform 1\.15/);
  expect(existsSync(cachedEngine(options.cacheDir, 'terraform', '1.5.7'))).toBe(false);
});

test('a failure is remembered for 30 seconds', async () => {
  const { options, requests, files, sums } = await withRelease('terraform', await versionOf('terraform'));
  const right = files[sums];
  files[sums] = right.replace(/^\w+/, 'f'.repeat(64));
  await expect(locateEngine('terraform', options)).rejects.toThrow(/checksum.*\n.*NIGARI_TERRAFORM_MIRROR/);
  files[sums] = right;
  await expect(locateEngine('terraform', options)).rejects.toThrow(/checksum/);
  expect(requests).toHaveLength(2);
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 30_001);
  onTestFinished(() => clock.mockRestore());
  expect(await locateEngine('terraform', options)).toMatchObject({ version: options.version });
});

test.each(['1.9', 'latest', '../1.9.1', '1.9.1 --help', '>=1.9.1'])('%s is no exact version', async (version) => {
  const { options, requests } = await withRelease('tofu', '1.9.1');
  await expect(locateEngine(undefined, { ...options, version })).rejects.toThrow(/one exact version/);
  expect(requests).toEqual([]);
});

test('of several versions, an installed one is taken before the best release', async () => {
  const version = await versionOf('terraform');
  const { options, requests, files } = await withRelease('terraform', version);
  files['/terraform/'] = ['1.5.7', version, '9.0.0-rc1']
    .map((it) => `<a href="/terraform/${it}/">terraform_${it}</a>`)
    .join('');
  const choose = (more, env = options.env) =>
    locateEngine('terraform', {
      ...options,
      env,
      version: undefined,
      choice: { origin: 'the file', pick: 'newest', ...more },
    });
  expect((await choose({}, { ...options.env, PATH: toolBin('engines') })).path).toBe(real('terraform'));
  expect(requests).toEqual([]);
  const path = cachedEngine(options.cacheDir, 'terraform', version);
  expect([(await choose({})).path, (await choose({ pick: 'oldest' })).path, requests.length]).toEqual([path, path, 3]);
  await expect(choose({ constraint: '> 9.1' })).rejects.toThrow('No version of Terraform matches the file');
});
