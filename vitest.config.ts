import { configDefaults, defineConfig } from 'vitest/config';
import { SlowestFirst } from './test/support/vitest/sequencer.ts';

export const common = {
  setupFiles: 'test/support/vitest/seed.ts',
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { requireAssertions: true, poll: { timeout: Number(process.env.TEST_WAIT_MS ?? 90_000), interval: 200 } },
};

export const reporters = ['default', './test/support/vitest/summary-reporter.ts'];

export default defineConfig({
  test: {
    reporters,
    // One more than CI has cores, since many tests wait for a timeout or a download.
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirst },
    projects: [
      {
        // These need nothing but Node and git.
        test: {
          ...common,
          name: 'unit',
          include: ['src/**/*.test.ts', 'web/**/*.test.ts', 'scripts/**/*.test.ts'],
          // Files share a process, since loading the same modules for each would take longer than the tests.
          isolate: false,
          restoreMocks: true,
          unstubEnvs: true,
        },
      },
      {
        // These may use the built command, engines and servers.
        test: {
          ...common,
          name: 'integration',
          include: ['test/**/*.test.ts'],
          // These are too slow for CI. `npm run test:aws` runs them.
          exclude: [...configDefaults.exclude, 'test/aws/**'],
          globalSetup: 'test/support/vitest/global-setup.ts',
        },
      },
    ],
  },
});
