import { followLogs, latestJobs, mustGet } from '../../../client/requests.ts';
import { UserError } from '../../../support/errors.ts';
import { withObject } from '../../connection/connect.ts';
import { note, print, printJson, printJsonLine } from '../../output/print.ts';
import type { ControllerLogOptions } from '../cluster/controller-logs.ts';

interface Options extends ControllerLogOptions {
  runner?: boolean;
}

export async function logs(options: Options, name?: string): Promise<void> {
  if (name === undefined && !options.runner)
    return (await import('../cluster/controller-logs.ts')).controllerLogs(options);
  const object = name ?? options.name;
  if (object === undefined) throw new UserError('--runner needs an object: add --name NAME.');
  if (options.level || options.since !== undefined || options.sinceTime)
    throw new UserError(
      "The engine's lines have no level or time. --level, --since and --since-time are for the controller's log.",
    );
  // tfctl looks for the runner in the controller's namespace, so its users name the object's namespace that way.
  return engineLogs({ ...options, namespace: options.namespace ?? options.controllerNamespace }, object);
}

const engineLogs = (options: Options, name: string) =>
  withObject(options, name, async (first, client) => {
    const json = options.output === 'json';
    const items: { job: string; line: string }[] = [];
    const read = followLogs(client, (line, job) => items.push({ job, line }));

    for (let details = first; ; details = await mustGet(client, first.object)) {
      await read(details, latestJobs(details));
      if (details === first && options.tail >= 0) items.splice(0, items.length - options.tail);
      if (!json) for (const { line } of items.splice(0)) print(line);
      else if (options.follow) for (const item of items.splice(0)) printJsonLine(item);
      if (!options.follow || !(details.ledger.claim || (await client.attended(details.object)))) break;
      await client.nextChange();
    }
    if (json && !options.follow) printJson({ items });
    if (!latestJobs(first).some(Boolean) && !options.follow) note(`The engine has not run for ${name} yet.`);
  });
