import { expect, onTestFinished, test, vi } from 'vitest';
import { flatMapInSlices } from './slices.ts';

test('keeps the order, and lets other work in after each slice of time', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const turns = [];
  setImmediate(() => turns.push('other'));
  const results = await flatMapInSlices([1, 2, 3], (item) => {
    turns.push(item);
    vi.advanceTimersByTime(6);
    return item === 2 ? [] : [item];
  });
  expect(results).toEqual([1, 3]);
  expect(turns).toEqual([1, 2, 'other', 3]);
});
