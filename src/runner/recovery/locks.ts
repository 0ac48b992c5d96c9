import { hostname } from 'node:os';
import { EngineError, type Lock } from '../../engine/formats/diagnostics.ts';
import type { DeadRunner } from '../../model/records/recovery.ts';
import type { EngineServices } from '../services.ts';
import type { LockWatch } from './lock-watch.ts';

const takenBy = ({ host, from, to }: DeadRunner, { who, createdAt = 0 }: Lock) =>
  who?.split('@').at(-1) === host && createdAt >= from && createdAt <= to;

/** A backend that does not know who holds its lock, such as `pg`, describes the attempt that it has just refused. */
export function holderOf(lockWatch: LockWatch, lock: Lock): Lock {
  const attempt = { host: hostname(), from: lockWatch.startedAt(), to: Date.now() };
  return lock.anonymous && takenBy(attempt, lock) ? {} : lock;
}

/** Does the work, first releasing the state's lock if this object's own dead engine left it, or if the user said to. */
export async function withLockRecovery<T>(services: EngineServices, work: () => Promise<T>): Promise<T> {
  const { job, driver, output, report, locks } = services;
  try {
    return await work();
  } catch (error) {
    const lock = error instanceof EngineError && error.lock ? holderOf(locks, error.lock) : {};
    if (!lock.id) throw error;
    const { recovery, options } = job;
    const own = recovery.deadRunners.find((dead) => takenBy(dead, lock));
    if (!own && options.forceUnlock !== true && options.forceUnlock !== lock.id) throw error;
    output.log(
      `Releasing the state lock ${lock.id}, ${own ? `left by the runner that died on ${own.host}` : 'as spec.tfstate asks'}.`,
    );
    await driver.state.unlock(lock.id);
    if (!own) report.add({ unlocked: lock.id });
    return work();
  }
}
