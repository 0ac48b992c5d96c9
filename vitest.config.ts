import { defineConfig } from 'vitest/config';
import { SlowestFirst } from './test/support/vitest/sequencer.ts';

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
    globalSetup: 'test/support/vitest/global-setup.ts',
    setupFiles: 'test/support/vitest/seed.ts',
    reporters: ['default', './test/support/vitest/summary-reporter.ts'],
    // One more than CI has cores, since many tests wait for a timeout or a download.
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirst },
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { requireAssertions: true, poll: { timeout: Number(process.env.TEST_WAIT_MS ?? 90_000), interval: 100 } },
  },
});
