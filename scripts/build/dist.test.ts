import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { addBuild, currentBuild } from './dist.js';

function folder() {
  const dist = mkdtempSync(join(tmpdir(), 'nigari-dist-'));
  onTestFinished(() => rmSync(dist, { recursive: true }));
  async function build(text) {
    await addBuild(dist, async (dir) => {
      writeFileSync(join(dir, 'code'), text);
      if (text === 'broken') throw new Error('broken');
      return { 'notices.txt': text };
    });
    return currentBuild(dist);
  }
  const kept = () =>
    readdirSync(dist)
      .filter((name) => /^(build|draft)-/.test(name))
      .map((name) => readFileSync(join(dist, name, 'code'), 'utf8'))
      .sort();
  return { dist, build, kept };
}

test('the last two builds stay, and those of running processes', async () => {
  const { dist, build, kept } = folder();
  const [used, abandoned] = [await build('a'), await build('b')];
  writeFileSync(join(dist, '.in-use', String(process.ppid)), used);
  writeFileSync(join(dist, '.in-use', String(spawnSync('true').pid)), abandoned);
  for (const text of ['c', 'd', 'e']) await build(text);
  expect(kept()).toEqual(['a', 'd', 'e']);
  expect(readdirSync(join(dist, '.in-use'))).toEqual([String(process.ppid)]);
});

test('the same code gives the same build, and a build that fails changes nothing', async () => {
  const { dist, build, kept } = folder();
  const first = await build('a');
  expect(await build('a')).toBe(first);
  await expect(build('broken')).rejects.toThrow('broken');
  expect([currentBuild(dist), kept(), readFileSync(join(dist, 'notices.txt'), 'utf8')]).toEqual([first, ['a'], 'a']);
});

test('a build that has lost a file, as when its removal was killed, is made again', async () => {
  const { dist, build, kept } = folder();
  rmSync(join(dist, await build('a'), 'code'));
  await build('a');
  expect(kept()).toEqual(['a']);
});
