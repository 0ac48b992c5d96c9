import { statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from '../../../../test/support/files.ts';
import { runEngine } from '../../../engine/cli/process.ts';
import { createsIn } from '../../../engine/formats/journal.ts';
import { openJournal, readJournal } from './journal.ts';

/** An event that ends with a block of the disk, if the one before it did. */
const started = (addr) =>
  `${JSON.stringify({ type: 'apply_start', hook: { resource: { addr }, action: 'create' } }).padEnd(4095)}\n`;

function journal() {
  const dir = tempDir();
  const host = { privateDir: dir };
  const file = openJournal(host, 'job', { counts: {} });
  async function print(text) {
    const lines = [];
    writeFileSync(join(dir, 'text'), text);
    const session = {
      binary: 'cat',
      cwd: dir,
      env: process.env,
      scratchDir: dir,
      signal: new AbortController().signal,
      onStart() {},
    };
    await runEngine(session, ['text'], (line) => lines.push(`${line}\n`), file);
    return lines.join('');
  }
  return { dir, file, print, creates: () => readJournal(host, 'job') };
}

test('lines that end with a block are trusted, over several runs of the engine', async () => {
  const { print, creates } = journal();
  expect(creates()).toEqual(new Map());
  expect(await print(started('a.b'))).toBe(started('a.b'));
  expect(await print(started('a.c').repeat(100))).toBe(started('a.c').repeat(100));
  expect([...creates().keys()]).toEqual(['a.b', 'a.c']);
});

test('output that has outgrown its room is all heard, and trusted only where no line ends with a block', async () => {
  for (const [lead, trusted] of [
    ['', false],
    ['\n', true],
  ]) {
    const { file, print, creates } = journal();
    const text = lead + started('a.b').repeat(statSync(file).size / 4096 + 2);
    expect((await print(text)).length).toBe(text.length);
    expect(creates()).toEqual(trusted ? new Map([['a.b', 'started']]) : undefined);
  }
});

test('a journal that is too long, or has a hole, proves nothing', async () => {
  const { file, print, creates } = journal();
  await print(started('a.b'));
  truncateSync(file, 65 * 2 ** 20);
  expect(creates()).toBeUndefined();
  expect(createsIn(Buffer.from(`${started('a.b')}\0\0${started('a.c')}\0`))).toBeUndefined();
});
