import { defineConfig } from 'vitest/config';
import { common, reporters } from '../../vitest.config.ts';
import { repoRoot } from '../support/tools.ts';

export default defineConfig({
  root: repoRoot,
  test: {
    ...common,
    reporters,
    include: ['test/aws/*.test.ts'],
    globalSetup: 'test/aws/global-setup.ts',
    // The provider keeps a core busy for seconds each time that an engine command starts it.
    maxWorkers: 2,
    testTimeout: 900_000,
    expect: { ...common.expect, poll: { timeout: Number(process.env.TEST_WAIT_MS ?? 300_000), interval: 500 } },
  },
});
