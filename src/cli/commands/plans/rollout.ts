import { mustGet } from '../../../client/requests.ts';
import { approveRollout, cancelRollout, findRollout } from '../../../client/rollout/approve.ts';
import { type Patience, readRollouts, textOf } from '../../../client/rollout/rollout.ts';
import { keyOf, type ObjectName } from '../../../model/objects.ts';
import { listSome } from '../../../plan/describe.ts';
import { UserError } from '../../../support/errors.ts';
import { nameIn, withClient } from '../../connection/connect.ts';
import type { WaitOptions } from '../../options.ts';
import { commandFor, fleetCommand } from '../../output/hints.ts';
import { note, printResult } from '../../output/print.ts';
import { itemJson, rolloutText, type Shown } from '../../output/rollout.ts';

const patienceOf = ({ timeout = 300_000 }: WaitOptions): Patience => ({
  timeoutMs: timeout,
  onWait: (objects) => note(`Waiting for the previews of ${listSome(objects.map(keyOf), 5)}.`),
});

const namesOf = (objects: ObjectName[]) => objects.map(({ namespace, name }) => ({ namespace, name }));

export const show = (options: WaitOptions, name?: string) =>
  withClient(options, async (client) => {
    const key = name && keyOf((await mustGet(client, nameIn(client, options, name))).object);
    const { whole, groups } = await readRollouts(client, options.namespace, patienceOf(options));
    const rollout = key ? groups.find(({ keys }) => keys.includes(key))?.rollout : whole;
    if (!rollout?.items.length) return printResult(options, { id: null, items: [] }, () => 'No plan is waiting.');
    const shown: Shown[] = [];
    for (const item of rollout.items) shown.push({ item, text: await textOf(client, item) });
    printResult(options, { id: rollout.id, items: shown.map(({ item, text }) => itemJson(item, text)) }, () =>
      rolloutText(rollout.id, shown),
    );
    note(`\nTo approve: ${fleetCommand(options, 'rollout approve', rollout.id)}`);
    for (const { details, run, obstacle, isForbidden } of rollout.items)
      if (run && obstacle && !isForbidden)
        note(`And besides: ${commandFor(options, 'approve', details.object, run.plan.id)}`);
  });

export const approve = (options: WaitOptions, id: string) =>
  withClient(options, async (client) => {
    const { whole, rollout } = await findRollout(client, options.namespace, id, patienceOf(options));
    if (!rollout) {
      const next = whole.items.length
        ? `Read what waits now with: ${fleetCommand(options, 'rollout show')}`
        : 'No plan is waiting.';
      throw new UserError(`${id} is stale, unknown or used up. ${next}`);
    }
    const { by, approved } = await approveRollout(client, rollout);
    const left = rollout.items.filter(({ obstacle }) => obstacle);
    const [first] = rollout.items;
    const when =
      first && (await client.attended(first.details.object))
        ? `Follow it with: ${fleetCommand(options, 'get')}`
        : 'The next "nigari run" applies it.';
    const json = { id, approvedBy: by, items: namesOf(approved.map(({ details }) => details.object)) };
    printResult(
      options,
      json,
      () => `Approved ${id}, for ${rollout.items.length - left.length} of ${rollout.items.length} objects. ${when}`,
    );
    for (const { details, obstacle } of left)
      note(`It stops at ${keyOf(details.object)}. ${obstacle} See: ${commandFor(options, 'explain', details.object)}`);
  });

export const cancel = (options: WaitOptions, id: string) =>
  withClient(options, async (client) => {
    const { withdrawn, applying } = await cancelRollout(client, options.namespace, id);
    printResult(options, { id, withdrawn: namesOf(withdrawn), applying: namesOf(applying) }, () =>
      withdrawn.length
        ? `Cancelled ${id} for ${listSome(withdrawn.map(keyOf), 10)}.`
        : `Nothing of ${id} is left to cancel.`,
    );
    for (const object of applying)
      note(
        `The apply of ${keyOf(object)} has begun, and goes on. To interrupt it: ${commandFor(options, 'cancel', object)}`,
      );
  });
