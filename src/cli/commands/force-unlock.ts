import { UserError } from '../../model/errors.ts';
import { withObject } from '../connect.ts';
import type { GlobalOptions } from '../options.ts';
import { note } from '../output.ts';
import { reconcile } from './reconcile.ts';

export async function forceUnlock(options: GlobalOptions & { lockId?: string; timeout?: number }, name: string) {
  await withObject(options, name, async ({ object, resource }, client) => {
    const lockId = options.lockId || resource.status?.lock?.pending;
    if (!lockId) throw new UserError(`${name} is not known to wait for a lock. Name one with --lock-id.`);
    await client.forceUnlock(object, lockId);
    note(`The next job of ${name} breaks the lock ${lockId}, if that holds its state.`);
  });
  return reconcile(options, name);
}
