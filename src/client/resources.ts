// The resources in an object's state, as a job last read them.

import type { Ledger } from '../model/records/ledger.ts';
import { fromIndexBlob } from '../model/records/resources.ts';
import { sameVersion } from '../plan/state/state-check.ts';
import { timestamp } from '../support/time.ts';
import type { Client, Details } from './client.ts';

/** When the `resources` on record were read. */
const settledAt = ({ baseline, lastApply }: Ledger): number => Math.max(baseline?.at ?? 0, lastApply?.at ?? 0);

/** An earlier release noted no time. It checked the index in each job that succeeded against the object's own state. */
const indexedAt = (ledger: Ledger): number =>
  ledger.indexedAt ?? ((!ledger.strayed && ledger.checked?.at) || settledAt(ledger));

/** A later job has seen other state, and could not index it. */
const isIndexBehind = (ledger: Ledger): boolean =>
  Boolean(ledger.index && !sameVersion(ledger.state, ledger.index.state)) && settledAt(ledger) > indexedAt(ledger);

const listing = (addresses: string[], at: number) => ({
  items: addresses.map((address) => ({ address })),
  asOf: at ? timestamp(at) : undefined,
});

/** Managed resources and deposed objects, without data sources. `asOf` is absent if state has not been read. */
export async function readResources(
  client: Pick<Client, 'readBlob'>,
  { object, ledger }: Pick<Details, 'object' | 'ledger'>,
): Promise<{ items: { address: string }[]; asOf?: string }> {
  const { index, resources } = ledger;
  const indexed = index && !isIndexBehind(ledger) && (await client.readBlob(object, index.blob));
  if (indexed) {
    // Providers and modules follow the resources.
    const addresses = fromIndexBlob(indexed)
      .slice(0, index.count)
      .map(([address]) => address);
    return listing(addresses, indexedAt(ledger));
  }
  const listed = resources && (await client.readBlob(object, resources));
  return listed ? listing(JSON.parse(listed.toString()), settledAt(ledger)) : { items: [] };
}
