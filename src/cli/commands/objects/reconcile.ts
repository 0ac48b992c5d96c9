import { isIdle, isStopped } from '../../../client/details.ts';
import { ask } from '../../../client/requests.ts';
import { UserError } from '../../../support/errors.ts';
import { nameIn, withClient } from '../../connection/connect.ts';
import type { WaitOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { printResult } from '../../output/print.ts';
import { createProgress } from '../../output/progress.ts';
import { resourceTable } from '../../output/resources.ts';

export const reconcile = (options: WaitOptions, name: string) =>
  withClient(options, async (client) => {
    const progress = await createProgress((_, line) => line);
    const waiting = { timeoutMs: options.timeout, onLog: (line: string) => progress.step(name, line) };
    progress.start(name);
    const details = await ask(client, nameIn(client, options, name), 'reconcile', waiting, isIdle).finally(() =>
      progress.end(name),
    );
    const { object, resource } = details;
    if (object.spec.suspend) throw new UserError(`${name} is suspended. Run: ${commandFor(options, 'resume', object)}`);
    printResult(options, resource, () => resourceTable([resource]));
    return isStopped(details.resource) ? 1 : 0;
  });
