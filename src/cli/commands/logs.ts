import type { Details } from '../../client/client.ts';
import { followLogs, mustGet } from '../../client/requests.ts';
import { withObject } from '../connect.ts';
import type { GlobalOptions } from '../options.ts';
import { note, print, printJson, printJsonLine } from '../output.ts';

const jobsOf = ({ ledger }: Details) => [...(ledger.run?.jobs ?? []), ledger.lastJob, ledger.claim?.id];

export const logs = (options: GlobalOptions & { follow?: boolean }, name: string) =>
  withObject(options, name, async (first, client) => {
    const json = options.output === 'json';
    const items: { job: string; line: string }[] = [];
    const read = followLogs(client, (line, job) => {
      if (!json) print(line);
      else if (options.follow) printJsonLine({ job, line });
      else items.push({ job, line });
    });

    for (let details = first; ; details = await mustGet(client, first.object)) {
      await read(details, jobsOf(details));
      if (!options.follow || !(details.ledger.claim || (await client.attended(details.object)))) break;
      await client.nextChange();
    }
    if (json && !options.follow) printJson({ items });
    if (!jobsOf(first).some(Boolean) && !options.follow) note(`The engine has not run for ${name} yet.`);
  });
