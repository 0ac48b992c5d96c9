import { cancelJob } from '../../../client/state-commands.ts';
import { UserError } from '../../../support/errors.ts';
import { withObject } from '../../connection/connect.ts';
import type { WaitOptions } from '../../options.ts';
import { note, printResult } from '../../output/print.ts';
import { reconcile } from '../objects/reconcile.ts';

export async function forceUnlock(options: WaitOptions & { lockId?: string }, name: string) {
  await withObject(options, name, async ({ object, resource }, client) => {
    const lockId = options.lockId || resource.status?.lock?.pending;
    if (!lockId) throw new UserError(`${name} is not known to wait for a lock. Name one with --lock-id.`);
    await client.forceUnlock(object, lockId);
    note(`The next job of ${name} breaks the lock ${lockId}, if that holds its state.`);
  });
  return reconcile(options, name);
}

export const cancel = (options: WaitOptions, name: string) =>
  withObject(options, name, async ({ object }, client) => {
    const ended = await cancelJob(client, object, options.timeout);
    const failure = ended?.ledger.failure?.job === ended?.job.number ? ended?.ledger.failure : undefined;
    let message = `Nothing is running for ${name}.`;
    if (failure) message = `The ${failure.kind} has stopped. ${failure.message}`;
    else if (ended) message = 'The job had done its work before the interruption reached it.';
    printResult(options, { namespace: object.namespace, name, cancelled: Boolean(failure), message }, () => message);
  });
