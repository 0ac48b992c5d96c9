import { BaseSequencer, type TestSpecification } from 'vitest/node';

/**
 * First those that need no image, while it is being built, and then from slowest to quickest. Vitest alone goes by a
 * file's size, unless it has the timings of an earlier run.
 */
const order = [
  '/test/release/package.',
  '/test/embedded/',
  '/test/backends/postgres.',
  '/test/pull-requests/forges.',
  '/test/pull-requests/hosted.',
  '/test/console/',
  '/test/scenarios/',
  '/test/pull-requests/',
  '/test/backends/',
  '/test/chaos.',
  '/test/kubernetes/',
  '/test/differential/',
  '/test/upgrade/',
  '/test/',
  '/',
];

/** Starts slow files first, so that no core is idle at the end while one of them finishes. */
export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId, project }: TestSpecification) =>
      order.findIndex((start) => moduleId.startsWith(project.config.root + start));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
