import type { Details } from '../../client/client.ts';
import { ask } from '../../client/requests.ts';
import { UserError } from '../../model/errors.ts';
import { pendingRun } from '../../model/records.ts';
import { readyOf } from '../../model/status.ts';
import { verdictOn } from '../../plan/approval.ts';
import { nameIn, withClient } from '../connect.ts';
import { commandFor } from '../hints.ts';
import type { GlobalOptions } from '../options.ts';
import { printResult } from '../output.ts';
import { createProgress } from '../progress.ts';
import { resourceTable } from '../resources.ts';

const failed = ({ resource }: Details) => {
  const ready = readyOf(resource.status);
  return ready?.status === 'False' && ready.reason !== 'DriftDetected';
};

/** A check that leads to an approved plan is over once that is applied. */
function atRest(details: Details): boolean {
  const { object, ledger, resource, approval } = details;
  if (object.spec.suspend) return true;
  if (ledger.claim || readyOf(resource.status)?.reason === 'Progressing') return false;
  if (failed(details)) return true;
  const run = pendingRun(ledger);
  if (run)
    return (
      resource.status?.conditions.some(({ type }) => type === 'Plan') === true &&
      verdictOn(run, object.spec, ledger, approval).type !== 'approved'
    );
  return !resource.status?.plan.pending;
}

export const reconcile = (options: GlobalOptions & { timeout?: number }, name: string) =>
  withClient(options, async (client) => {
    const progress = await createProgress((_, line) => line);
    const waiting = { timeoutMs: options.timeout, onLog: (line: string) => progress.step(name, line) };
    progress.start(name);
    const details = await ask(client, nameIn(client, options, name), 'reconcile', waiting, atRest).finally(() =>
      progress.end(name),
    );
    const { object, resource } = details;
    if (object.spec.suspend) throw new UserError(`${name} is suspended. Run: ${commandFor(options, 'resume', object)}`);
    printResult(options, resource, () => resourceTable([resource]));
    return failed(details) ? 1 : 0;
  });
