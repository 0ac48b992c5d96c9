import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

/** The size of the space for new objects before and after much work, in a process of its own. */
function youngSpace(isKeptSmall) {
  const script = `
    import { getHeapSpaceStatistics } from 'node:v8';
    const memory = await import(${JSON.stringify(new URL('../../src/support/process/heap.ts', import.meta.url))});
    const size = () => getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_size;
    if (${isKeptSmall}) memory.keepHeapSmall();
    const before = size();
    Array.from({ length: 1e6 }, (_, index) => ({ address: 'a.b' + index }));
    console.log(JSON.stringify({ before, after: size() }));`;
  const args = ['--import', 'tsx', '--input-type=module', '--eval', script];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  // V8 only prints a line about a flag that it does not know.
  expect(stderr).not.toMatch(/flag/);
  return JSON.parse(stdout);
}

test('work does not widen the space for new objects', () => {
  const [runner, other] = [youngSpace(true), youngSpace(false)];
  // The space has two halves, and the second may not be in use at first.
  expect(runner.after).toBeLessThanOrEqual(2 * runner.before);
  expect(other.after).toBeGreaterThan(runner.after);
});
