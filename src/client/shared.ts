import type { ObjectName } from '../model/objects.ts';
import { resourcesInCommon } from '../plan/ownership/shared.ts';
import type { Client, Details } from './client.ts';

interface Sharer {
  name: string;
  address: string;
  /** The ID is unique beyond one account. Otherwise these may be two resources with one name. */
  unique: boolean;
}

async function indexOf(client: Client, details: Details | undefined): Promise<Buffer | undefined> {
  const ref = details?.ledger.index?.blob;
  return ref && client.readBlob(details.object, ref);
}

/** By address, the other objects that manage a resource too. The ledger names those objects, but only some resources. */
export async function sharedAddresses(client: Client, object: ObjectName): Promise<Map<string, Sharer[]>> {
  const found = new Map<string, Sharer[]>();
  const details = await client.get(object);
  const others = new Set(details?.ledger.shared?.listed.map(({ other }) => other));
  if (!others.size) return found;
  const own = await indexOf(client, details);
  const peers = [];
  for (const name of others)
    peers.push({ name, index: await indexOf(client, await client.get({ namespace: object.namespace, name })) });
  for (const { address, other, otherAddress, unique } of resourcesInCommon(own, peers))
    found.set(address, [...(found.get(address) ?? []), { name: other, address: otherAddress, unique }]);
  return found;
}
