import { ask } from '../../client/requests.ts';
import { atRest, hasFailed } from '../../client/rest.ts';
import { UserError } from '../../model/errors.ts';
import { nameIn, withClient } from '../connect.ts';
import { commandFor } from '../hints.ts';
import type { GlobalOptions } from '../options.ts';
import { printResult } from '../output.ts';
import { createProgress } from '../progress.ts';
import { resourceTable } from '../resources.ts';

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
    return hasFailed(details.resource) ? 1 : 0;
  });
