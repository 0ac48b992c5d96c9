import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readArchive } from '../../src/source/archive/archive.ts';
import { tempDir, writeFiles } from '../support/files.ts';

test.each(['pax', 'gnutar'])("reads what the system's tar writes as %s", async (format) => {
  const dir = tempDir();
  const long = `${'deep/'.repeat(60)}größe.tf`;
  writeFiles(dir, { 'a/main.tf': 'main', 'run.sh': 'run', empty: '', [long]: 'long' });
  chmodSync(join(dir, 'run.sh'), 0o755);
  linkSync(join(dir, 'run.sh'), join(dir, 'a/same.sh'));
  symlinkSync(long, join(dir, 'link'));
  const name = format === 'gnutar' && process.platform === 'linux' ? 'gnu' : format;
  const archive = execFileSync('tar', ['-czf', '-', `--format=${name}`, '-C', dir, '.']);
  // The store's hashes are the content itself.
  const tree = await readArchive(archive, { put: String }, new AbortController().signal);
  expect(Object.fromEntries([...tree].map(([path, { kind, hash }]) => [path, `${kind} ${hash}`]))).toEqual({
    'a/main.tf': 'file main',
    'a/same.sh': 'executable run',
    'run.sh': 'executable run',
    empty: 'file ',
    link: `symlink ${long}`,
    [long]: 'file long',
  });
});
