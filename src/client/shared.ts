import type { ObjectName } from '../model/objects.ts';
import { fromIndexBlob } from '../model/records/resources.ts';
import { identityOf } from '../plan/ownership/identity.ts';
import type { Client, Details } from './client.ts';

interface Sharer {
  name: string;
  address: string;
  /** The ID is unique beyond one account. Otherwise these may be two resources with one name. */
  unique: boolean;
}

async function identitiesOf(client: Client, details: Details | undefined) {
  const ref = details?.ledger.index?.blob;
  const resources = fromIndexBlob(ref && (await client.readBlob(details.object, ref)));
  return resources.flatMap((resource) => {
    const identity = identityOf(resource);
    return identity ? { ...identity, address: resource[0] } : [];
  });
}

/** By address, the other objects that manage a resource too. The ledger names those objects, but only some resources. */
export async function sharedAddresses(client: Client, object: ObjectName): Promise<Map<string, Sharer[]>> {
  const found = new Map<string, Sharer[]>();
  const details = await client.get(object);
  const others = new Set(details?.ledger.shared?.listed.map(({ other }) => other));
  const own = others.size ? await identitiesOf(client, details) : [];
  for (const name of others) {
    const theirs = await identitiesOf(client, await client.get({ namespace: object.namespace, name }));
    const addresses = new Map(theirs.map(({ hash, address }) => [hash, address]));
    for (const { hash, address, unique } of own) {
      const there = addresses.get(hash);
      if (there !== undefined) found.set(address, [...(found.get(address) ?? []), { name, address: there, unique }]);
    }
  }
  return found;
}
