import { sendStateCommand, snapshotsJson } from '../../../client/state-commands.ts';
import type { StateCommand } from '../../../model/schema/state-command.ts';
import { UserError } from '../../../support/errors.ts';
import { withObject } from '../../connection/connect.ts';
import type { GlobalOptions, WaitOptions } from '../../options.ts';
import { commandFor, fleetCommand } from '../../output/hints.ts';
import { note, printResult, table } from '../../output/print.ts';

export const list = (options: WaitOptions, name: string) =>
  withObject(options, name, async ({ object }, client) => {
    const { listing } = (await sendStateCommand(client, object, { type: 'list' }, options.timeout)).reply;
    const stored = listing && (await client.readBlob(object, listing));
    if (!stored) throw new UserError('The list was gone before it could be read. Try again.');
    const resources: string[] = JSON.parse(stored.toString());
    if (!resources.length && options.output === 'text') return note('State holds no resources.');
    printResult(options, { namespace: object.namespace, name, resources }, () => resources.join('\n'));
  });

export const snapshots = (options: GlobalOptions, name: string) =>
  withObject(options, name, async ({ ledger }) => {
    const items = snapshotsJson(ledger);
    const rows = items.map((item) => [item.number, item.takenAt, item.serial, item.resources ?? '?', item.note]);
    const shown = [['SNAPSHOT', 'TAKEN', 'SERIAL', 'RESOURCES', 'STATE'], ...rows.map((row) => row.map(String))];
    printResult(options, { items }, () => (items.length ? table(shown) : `${name} has no snapshots yet.`));
  });

export function restore(options: WaitOptions & { force?: boolean }, name: string, snapshot?: string) {
  if (snapshot !== undefined && !/^\d{1,9}$/.test(snapshot))
    throw new UserError(`Give a snapshot by its number. See: ${fleetCommand(options, 'state snapshots', name)}`);
  const number = snapshot === undefined ? undefined : Number(snapshot);
  return runStateCommand(options, name, { type: 'restore', snapshot: number, force: options.force });
}

export const migrate = (options: WaitOptions, name: string) => runStateCommand(options, name, { type: 'migrate' });

export const accept = (options: WaitOptions, name: string) => runStateCommand(options, name, { type: 'accept' });

/** Sends a state command that changes something, and prints its reply. */
export const runStateCommand = (options: WaitOptions, name: string, command: StateCommand) =>
  withObject(options, name, async ({ object }, client) => {
    const attended = await client.attended(object);
    const { message } = (await sendStateCommand(client, object, command, options.timeout)).reply;
    printResult(options, { namespace: object.namespace, name, message }, () => message);
    if (!attended) note(`To go on: ${commandFor(options, 'reconcile', object)}`);
  });
