import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createsIn } from '../../src/engine/formats/journal.ts';
import { openJournal } from '../../src/runner/recovery/lost/journal.ts';
import { tempDir } from '../support/files.ts';

test('a disk that is full for a while takes no line from the journal', () => {
  const dir = tempDir();
  const file = openJournal({ privateDir: dir }, 'job', { counts: {} });
  for (const name of ['a', 'b', 'c']) {
    const event = { type: 'apply_start', hook: { resource: { addr: `x.${name}` }, action: 'create' } };
    // Each line ends with a block of the disk, so that a lost one would leave no trace.
    writeFileSync(join(dir, name), `${JSON.stringify(event).padEnd(4095)}\n`);
  }
  const script = `mkdir disk; mount -t tmpfs -o size=8m none disk; cp --sparse=never "$0" disk/journal; exec 3<>disk/journal
    cat a >&3; ! cat /dev/zero > disk/filler 2>/dev/null; cat b >&3; rm disk/filler; cat c >&3; cp disk/journal copy`;
  execFileSync('unshare', ['--map-root-user', '--mount', 'sh', '-ec', script, file], { cwd: dir });
  expect([...createsIn(readFileSync(join(dir, 'copy'))).keys()]).toEqual(['x.a', 'x.b', 'x.c']);
});
