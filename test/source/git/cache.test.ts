import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { maxPacks } from '../../../src/source/git/cache.ts';
import { writeFiles } from '../../support/files.ts';
import { gitFetcher, recordGit } from '../../support/git/fetcher.ts';
import { gitRepo } from '../../support/git/git.ts';
import { gitHttpServer } from '../../support/git/servers.ts';

function fetchInChild(url, cacheDir, storeDir) {
  const moduleUrl = (path) => JSON.stringify(new URL(path, import.meta.url).href);
  const script = `
    const { fetchGit } = await import(${moduleUrl('../../../src/source/git/fetch.ts')});
    const { openContentStore } = await import(${moduleUrl('../../../src/source/content-store.ts')});
    const [url, cacheDir, storeDir] = process.argv.slice(1);
    await fetchGit({ url, timeoutMs: 120000, trustHost: true }, cacheDir, openContentStore(storeDir));`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', script, url, cacheDir, storeDir];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('no work is done twice', async () => {
  const { repo, store, fetch } = gitFetcher();
  repo.commit({ a: '1', b: '1' });
  const calls = recordGit();
  const commands = () => calls().map((line) => line.split(' ').find((word) => !word.startsWith('-')));
  await fetch();
  expect(commands()).toEqual(['ls-remote', 'fetch', 'ls-tree', 'cat-file']);
  await fetch();
  expect(commands()).toEqual(['ls-remote']);

  const ref = { commit: repo.commit({ a: '2' }) };
  const put = vi.spyOn(store, 'put');
  await fetch({ ref });
  expect(put.mock.calls.map(String)).toEqual(['2']);
  calls();
  await fetch({ ref });
  expect(commands()).toEqual([]);
});

test('force-pushes, moved tags and a new url are followed', async () => {
  const { root, repo, fetch } = gitFetcher();
  const base = repo.commit({ a: 'base' });
  for (const a of ['one', 'two']) {
    repo.git('reset', '--hard', base);
    repo.commit({ a });
    repo.git('tag', '-f', '-a', '-m', a, 'v1');
    expect((await fetch()).files).toEqual({ a });
    expect((await fetch({ ref: { tag: 'v1' } })).files).toEqual({ a });
  }
  repo.git('reset', '--hard', base);
  expect((await fetch()).files).toEqual({ a: 'base' });
  const other = gitRepo(join(root, 'with space'));
  other.commit({ b: '1' });
  expect((await fetch({ url: other.url })).files).toEqual({ b: '1' });
});

test('content that the store lost, and a damaged record, are replaced', async () => {
  const { repo, cacheDir, storeDir, store, fetch } = gitFetcher();
  repo.commit({ a: '1' });
  rmSync(join(storeDir, (await fetch()).tree.get('a').hash));
  expect((await fetch()).files).toEqual({ a: '1' });
  store.collect([], Number.POSITIVE_INFINITY);
  expect((await fetch()).files).toEqual({ a: '1' });
  writeFiles(cacheDir, { 'last.json': '{"ke' });
  expect((await fetch()).files).toEqual({ a: '1' });
});

test('the cache stays bounded', async () => {
  const { root, repo, cacheDir, fetch } = gitFetcher();
  const other = gitRepo(join(root, 'other'));
  other.commit({ b: '1' });
  await fetch({ url: other.url });
  for (let round = 0; round < maxPacks + 2; round++) {
    repo.commit({ a: `${round}` });
    expect((await fetch()).files).toEqual({ a: `${round}` });
  }
  expect(readdirSync(cacheDir)).toHaveLength(2);
  expect(readdirSync(cacheDir, { recursive: true }).filter((name) => name.endsWith('.pack'))).toHaveLength(2);
});

test('processes can share a cache', async () => {
  const { repo, cacheDir, storeDir, fetch } = gitFetcher();
  for (const a of ['1', '2']) {
    repo.commit({ a });
    const exits = [1, 2].map(() => once(fetchInChild(repo.url, cacheDir, storeDir), 'exit'));
    for (const { files } of await Promise.all([fetch(), fetch(), fetch()])) expect(files).toEqual({ a });
    expect((await Promise.all(exits)).map(([code]) => code)).toEqual([0, 0]);
  }
});

test('a kill at any request leaves nothing to repair, though its git lives on', async () => {
  const { root, repo, cacheDir, storeDir, fetch } = gitFetcher();
  let child = null;
  let countdown = 0;
  const server = await gitHttpServer(root, { intercept: () => --countdown === 0 && child.kill('SIGKILL') });
  const url = `${server.url}/repo`;
  let kills = 0;
  for (let killed = true; killed; kills += Number(killed)) {
    repo.commit({ a: `${kills}` });
    countdown = kills + 1;
    child = fetchInChild(url, cacheDir, storeDir);
    killed = (await once(child, 'exit'))[1] === 'SIGKILL';
    countdown = 0;
    expect((await fetch({ url })).files).toEqual({ a: `${kills}` });
  }
  expect(kills).toBeGreaterThan(3);
  expect(readdirSync(cacheDir).length).toBeGreaterThan(2);

  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
  onTestFinished(() => later.mockRestore());
  repo.commit({ a: 'last' });
  await fetch({ url });
  expect(readdirSync(cacheDir)).toHaveLength(2);
});
