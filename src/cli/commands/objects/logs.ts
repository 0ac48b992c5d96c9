import type { Client, Details } from '../../../client/client.ts';
import { followLogs, latestJobs, mustGet } from '../../../client/requests.ts';
import { jobsOf } from '../../../client/runs.ts';
import type { Run } from '../../../model/records/run.ts';
import { UserError } from '../../../support/errors.ts';
import { withObject } from '../../connection/connect.ts';
import { note, print, printJson, printJsonLine } from '../../output/print.ts';
import type { ControllerLogOptions } from '../cluster/controller-logs.ts';
import { mustFindRun } from './history.ts';

interface Options extends ControllerLogOptions {
  runner?: boolean;
  run?: number;
}

export async function logs(options: Options, name?: string): Promise<void> {
  if (name === undefined && !options.runner) {
    if (options.run) throw new UserError('--run needs an object: nigari logs NAME --run NUMBER');
    return (await import('../cluster/controller-logs.ts')).controllerLogs(options);
  }
  const object = name ?? options.name;
  if (object === undefined) throw new UserError('--runner needs an object: add --name NAME.');
  if (options.level || options.since !== undefined || options.sinceTime)
    throw new UserError(
      "The engine's lines have no level or time. --level, --since and --since-time are for the controller's log.",
    );
  // tfctl looks for the runner in the controller's namespace, so its users name the object's namespace that way.
  return engineLogs({ ...options, namespace: options.namespace ?? options.controllerNamespace }, object);
}

/** Whose logs are printed, and whether more may come. */
interface Subject {
  jobs(details: Details): (string | undefined)[];
  goesOn(details: Details): Promise<boolean>;
}

const latestRun = (client: Client): Subject => ({
  jobs: latestJobs,
  goesOn: async ({ ledger, object }) => Boolean(ledger.claim) || client.attended(object),
});

function oneRun(run: Run): Subject {
  const now = ({ ledger }: Details) => (ledger.run?.number === run.number ? ledger.run : undefined);
  return {
    jobs: (details) => jobsOf(details, now(details) ?? run),
    goesOn: async (details) => now(details)?.result === 'applying',
  };
}

const engineLogs = (options: Options, name: string) =>
  withObject(options, name, async (first, client) => {
    const json = options.output === 'json';
    const items: { job: string; line: string }[] = [];
    const read = followLogs(client, (line, job) => items.push({ job, line }));

    const run = options.run ? await mustFindRun(options, client, first, options.run) : undefined;
    if (run?.omittedJobs)
      note(`Not kept: the logs of ${run.omittedJobs} of this run's jobs, none of which began an apply.`);
    const subject = run ? oneRun(run) : latestRun(client);

    for (let details = first; ; details = await mustGet(client, first.object)) {
      await read(details, subject.jobs(details));
      if (details === first && options.tail >= 0) items.splice(0, items.length - options.tail);
      if (!json) for (const { line } of items.splice(0)) print(line);
      else if (options.follow) for (const item of items.splice(0)) printJsonLine(item);
      if (!options.follow || !(await subject.goesOn(details))) break;
      await client.nextChange();
    }
    if (json && !options.follow) printJson({ items });
    if (!run && !latestJobs(first).some(Boolean) && !options.follow) note(`The engine has not run for ${name} yet.`);
  });
