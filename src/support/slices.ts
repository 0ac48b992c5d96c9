import { setImmediate } from 'node:timers/promises';

const sliceMs = 10;

/** Like `flatMap`, with pauses for the controller, which shares this thread. */
export async function flatMapInSlices<T, U>(items: T[], work: (item: T) => U[]): Promise<U[]> {
  const results: U[] = [];
  let sliceEnd = performance.now() + sliceMs;
  for (const item of items) {
    results.push(...work(item));
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + sliceMs;
  }
  return results;
}
