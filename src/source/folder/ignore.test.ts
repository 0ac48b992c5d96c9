import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import which from 'which';
import { tempDir } from '../../../test/support/files.ts';
import { gitRepo } from '../../../test/support/git/git.ts';
import { trackedIn } from './ignore.ts';

test("the tracked files of another user's checkout are known, as in a CI job's container", () => {
  const [repo, bin] = [gitRepo(join(tempDir(), 'repo')), tempDir()];
  repo.commit({ 'build/main.tf': '' });
  const script = `#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec '${which.sync('git')}' "$@"\n`;
  writeFileSync(join(bin, 'git'), script, { mode: 0o755 });
  vi.stubEnv('PATH', bin);
  vi.stubEnv('HOME', bin);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(trackedIn(repo.dir)).toContain('build/main.tf');
});
