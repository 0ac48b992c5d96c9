import { setFlagsFromString } from 'node:v8';

/**
 * For a process that runs for long, or holds large plans. By default V8 lets its heap grow to several times what is in
 * use before it collects. With 5,000 objects this saves about a quarter of the memory at rest, for some processor time.
 */
export const keepHeapSmall = (): void => setFlagsFromString('--heap-growing-percent=10');

/**
 * For runners, of which there are many. Job by job, V8 would widen the space for new objects to 32 MB in each, and to
 * 128 MB on Node 24. Holding it still costs a quarter more time in the JavaScript that reads a large plan.
 */
export function keepRunnerSmall(): void {
  keepHeapSmall();
  setFlagsFromString('--semi-space-growth-factor=1');
}

/** One word for a POSIX shell, in which nothing is interpreted. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
