// The operations that change something. None waits for the controller: the fleet's stream tells what follows.
import { approveRun, runToApprove } from '../../client/approve.ts';
import type { Client, Details } from '../../client/client.ts';
import { requestToken } from '../../client/requests.ts';
import { readyOf } from '../../model/status.ts';
import { refusal } from '../http.ts';
import type { ApproveReply, MessageReply, RequestReply } from './schemas.ts';

export const approve = async (
  client: Client,
  details: Details,
  { planId }: { planId: string },
): Promise<ApproveReply> => approveRun(client, details, await runToApprove(client, details, planId));

export async function replan(client: Client, { object }: Details): Promise<RequestReply> {
  const token = requestToken();
  await client.request(object, 'replan', token);
  const when = (await client.attended(object)) ? '' : ' It is made once a controller runs this object.';
  return { message: `Asked for a new plan of ${object.name}.${when}`, token };
}

export async function cancel(client: Client, { object, ledger: { claim } }: Details): Promise<MessageReply> {
  if (!claim) return { message: `Nothing is running for ${object.name}.` };
  await client.request(object, 'cancel', claim.id);
  return { message: `Asked the running ${claim.kind === 'state' ? 'job' : claim.kind} to stop.` };
}

export async function suspend(client: Client, { object }: Details): Promise<MessageReply> {
  await client.setSuspended(object, true);
  return { message: `Suspended ${object.name}. A job that is running will finish.` };
}

export async function resume(client: Client, { object }: Details): Promise<MessageReply> {
  await client.setSuspended(object, false);
  return { message: `Resumed ${object.name}.` };
}

/** Only for an object without a manifest: deleting another could destroy its resources. */
export async function clear(client: Client, { object, resource }: Details): Promise<MessageReply> {
  if (readyOf(resource.status)?.reason !== 'ManifestMissing') throw refusal(409, `${object.name} has a manifest.`);
  return { message: `Cleared ${object.name}. ${await client.remove(object)}` };
}
