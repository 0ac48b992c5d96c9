// What can be done about lost resources, locks and state. The controller's reply to a command is in the next reading.
import type { Client, Details } from '../../client/client.ts';
import { requestToken } from '../../client/requests.ts';
import { fileStateCommand, snapshotsJson } from '../../client/state-commands.ts';
import { addressAdvice, isResourceAddress } from '../../model/address.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import type { StateCommand } from '../../model/schema/state-command.ts';
import { mismatchId, notAsShown, openCommand } from '../../plan/ledger/state-commands.ts';
import { optionalTimestamp } from '../../support/time.ts';
import { refusal } from '../http.ts';
import type { Recovery } from './schemas.ts';

function mismatchIn(ledger: Ledger): Recovery['mismatch'] {
  const { rescued, strayed } = ledger;
  const id = mismatchId(ledger);
  if (rescued) return { id, kind: 'unsaved', message: 'The last apply could not save its state in the backend.' };
  return strayed && { id, kind: 'changed', message: strayed.message };
}

export function recoveryOf(details: Details): Recovery {
  const { ledger, resource } = details;
  const { doubt, imports = [], reply } = ledger;
  const addresses = [...new Set([...(doubt?.lost ?? []), ...imports.map(({ to }) => to)])];
  return {
    lost: addresses.map((address) => ({ address, importing: imports.some(({ to }) => to === address) })),
    omittedLost: doubt ? doubt.count - doubt.lost.length : 0,
    lockId: resource.status?.lock?.pending,
    mismatch: mismatchIn(ledger),
    snapshots: snapshotsJson(ledger),
    commands: (ledger.commands ?? []).map((command) => ({ ...command, at: optionalTimestamp(command.at) })),
    openCommand: openCommand(details)?.token,
    reply: reply && { token: reply.token, done: reply.done, message: reply.message },
  };
}

/** A command that waited for a controller might be carried out long after anybody meant it. */
async function requireController(client: Client, { object }: Details): Promise<void> {
  if (!(await client.attended(object))) throw refusal(409, `No controller watches ${object.name}.`);
}

async function send(client: Client, details: Details, command: StateCommand) {
  const { object } = details;
  await requireController(client, details);
  // It would be carried out after the apply, on a state that nobody has seen.
  if (details.ledger.claim?.kind === 'apply')
    throw refusal(409, `${object.name} is being applied. Wait for that to end.`);
  if (openCommand(details)) throw refusal(409, `Another command for ${object.name} has not been answered yet.`);
  const { token } = await fileStateCommand(client, object, command);
  return { message: `Asked the controller of ${object.name}.`, token };
}

export function importResource(client: Client, details: Details, { address, id }: { address: string; id: string }) {
  if (!isResourceAddress(address)) throw refusal(400, `The address ${addressAdvice}.`);
  return send(client, details, { type: 'import', to: address, id });
}

export const forget = (client: Client, details: Details, { address }: { address: string }) =>
  send(client, details, { type: 'forget', addresses: [address] });

export function accept(client: Client, details: Details, { id }: { id: string }) {
  if (mismatchIn(details.ledger)?.id !== id) throw refusal(409, notAsShown);
  return send(client, details, { type: 'accept', shown: id });
}

export const restore = (client: Client, details: Details, wanted: { snapshot: number; force?: boolean }) =>
  send(client, details, { type: 'restore', ...wanted });

export async function unlock(client: Client, details: Details, { lockId }: { lockId: string }) {
  const { object, resource } = details;
  if (resource.status?.lock?.pending !== lockId) throw refusal(409, `${object.name} does not wait for that lock.`);
  await requireController(client, details);
  await client.forceUnlock(object, lockId);
  await client.request(object, 'reconcile', requestToken());
  return { message: `The next job of ${object.name} breaks the lock ${lockId}, if that holds its state.` };
}
