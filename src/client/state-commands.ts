import type { ObjectName } from '../model/objects.ts';
import type { Claim, CommandReply, Ledger } from '../model/records/ledger.ts';
import type { StateCommand } from '../model/schema/state-command.ts';
import type { TerraformSpec } from '../model/schema/terraform.ts';
import { asArgument } from '../plan/describe.ts';
import { UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { timestamp } from '../support/time.ts';
import type { Client, Details } from './client.ts';
import { keepWaiting, mustGet } from './requests.ts';

/** Records a state command. Its reply will carry the token. */
export async function fileStateCommand(client: Client, name: ObjectName, command: StateCommand) {
  const text = JSON.stringify({ ...command, by: await client.user(), at: Date.now(), nonce: crypto.randomUUID() });
  await client.request(name, 'order', text);
  return { text, token: sha256(text) };
}

/** Sends a state command and waits for its reply. It throws if the command is turned down or fails. */
export async function sendStateCommand(
  client: Client,
  name: ObjectName,
  command: StateCommand,
  timeoutMs = Number.POSITIVE_INFINITY,
): Promise<Details & { reply: CommandReply }> {
  const deadline = Date.now() + timeoutMs;
  const { text, token } = await fileStateCommand(client, name, command);
  for (;;) {
    const details = await mustGet(client, name);
    const { reply, claim } = details.ledger;
    if (reply?.token === token) {
      if (!reply.done) throw new UserError(reply.message);
      return { ...details, reply };
    }
    if (details.object.requests.order !== text && claim?.requests.order !== token) {
      throw new UserError(
        `Another command for ${name.name} came in between. Check it with: nigari explain ${asArgument(name)}`,
      );
    }
    await keepWaiting(client, details, deadline);
  }
}

/** Interrupts the running job and waits for its end. It returns nothing if no job was running. */
export async function cancelJob(
  client: Client,
  name: ObjectName,
  timeoutMs = Number.POSITIVE_INFINITY,
): Promise<(Details & { job: Claim }) | undefined> {
  const deadline = Date.now() + timeoutMs;
  let job: Claim | undefined;
  for (;;) {
    const details = await mustGet(client, name);
    const { claim } = details.ledger;
    if (!claim) return job && { ...details, job };
    // A plan that ends by itself may lead straight to its apply.
    if (claim.id !== job?.id) await client.request(name, 'cancel', claim.id);
    job = claim;
    await keepWaiting(client, details, deadline);
  }
}

/** The `tfstate` that breaks this lock. `auto` already covers it, and must still hold afterwards. */
export const unlocking = ({ tfstate }: TerraformSpec, lockIdentifier: string): TerraformSpec['tfstate'] => ({
  ...tfstate,
  forceUnlock: tfstate?.forceUnlock === 'auto' ? 'auto' : 'yes',
  lockIdentifier,
});

export const snapshotsJson = ({ snapshots = [] }: Ledger) =>
  snapshots.map(({ number, takenAt, lineage, serial, resources, note }) => ({
    number,
    takenAt: timestamp(takenAt),
    lineage,
    serial,
    resources,
    note,
  }));
