import { forceUnlock } from '../engine/commands.ts';
import { EngineError } from '../engine/diagnostics.ts';
import type { Context } from './context.ts';

/** Clocks of a controller and of a runner's node differ a little. */
const skewMs = 5000;

/** Does the work, first releasing the state's lock if this object's own dead runner left it. No other lock is touched. */
export async function pastOwnLock<T>(context: Context, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const lock = error instanceof EngineError ? error.lock : undefined;
    const dead = context.job.deadRunner;
    if (!lock?.id || !dead || lock.host !== dead.host) throw error;
    if (!(lock.createdAt >= dead.from - skewMs && lock.createdAt <= dead.to + skewMs)) throw error;
    context.log(`Releasing the state lock ${lock.id}, left by the runner that died on ${dead.host}.`);
    await forceUnlock(context.session, lock.id);
    return work();
  }
}
