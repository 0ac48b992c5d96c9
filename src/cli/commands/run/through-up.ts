// `run` for the objects that a running `up` looks after: it asks that process, and waits for the answers.
import pLimit from 'p-limit';
import { isIdle } from '../../../client/details.ts';
import { ask } from '../../../client/requests.ts';
import { keyOf, type ObjectName } from '../../../model/objects.ts';
import { listSome } from '../../../plan/describe.ts';
import { withClient } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { note } from '../../output/print.ts';

/** Each request polls a database connection of its own. */
const parallelRequests = 8;

export async function checkThroughUp(
  options: GlobalOptions,
  names: ObjectName[],
  interrupted: Promise<unknown>,
): Promise<void> {
  note(
    `A running "nigari up" checks ${listSome(names.map(keyOf), 5)}, with its own options and environment in place of this command's.`,
  );
  let stopped = false;
  void interrupted.then(() => {
    stopped = true;
  });
  const check = (name: ObjectName) =>
    withClient({ ...options, engine: undefined, terraform: undefined }, async (client) => {
      const onLog = (line: string) => note(`${keyOf(name)} | ${line}`);
      await ask(client, name, 'reconcile', { onLog }, (details) => stopped || isIdle(details));
    });
  const limit = pLimit(parallelRequests);
  await Promise.all(names.map((name) => limit(check, name)));
}
