// Stores what state holds: its outputs, and the list of its resources.

import type { State } from '../../engine/formats/state.ts';
import { redactAddress } from '../../masking/masks.ts';
import { holdsSecret } from '../../masking/values.ts';
import type { Outputs, PlanJob, Settled } from '../../model/job.ts';
import { type BlobRef, toPrivateBlob } from '../../model/records/blobs.ts';
import { parseJson } from '../../support/json.ts';
import type { EngineServices, Services } from '../services.ts';

/** The inventory is part of status, which has to fit in one Kubernetes object. */
const inventoryLimit = 2000;

/** An output that holds a secret is sensitive, whatever the module says. */
export function outputsIn({ output }: Services, state: Pick<State, 'outputs'>): Outputs {
  const masks = output.masks();
  return Object.fromEntries(
    Object.entries(state.outputs).map(([name, each]) => [
      name,
      { ...each, sensitive: each.sensitive || holdsSecret(parseJson(each.value), masks) },
    ]),
  );
}

export const storeOutputs = async (services: Services, state: Pick<State, 'outputs'>): Promise<Settled['outputs']> => ({
  blob: await services.host.blobs.put('outputs', toPrivateBlob(services.job.salt, outputsIn(services, state))),
  names: Object.keys(state.outputs).sort(),
});

/** On a new data folder, a dependant's destroy or hotfix needs them before anything is applied. */
export async function currentOutputs(services: EngineServices<PlanJob>, planned: State) {
  if (!services.job.lacksOutputs || planned.empty) return undefined;
  // The state in a plan file has the planned outputs already.
  return storeOutputs(services, await services.driver.state.read());
}

export async function saveOutputs(services: Services, state: State): Promise<Settled> {
  const masks = services.output.masks();
  const inventory = services.job.options.inventory
    ? state
        .inventory()
        .slice(0, inventoryLimit)
        .map((entry) => ({ ...entry, id: masks.value(entry.id).slice(0, 200) }))
    : undefined;
  const [outputs, resources] = await Promise.all([storeOutputs(services, state), saveAddresses(services, state)]);
  return { lineage: state.lineage, outputs, inventory, resources };
}

export function saveAddresses({ host, output }: Services, { ids }: State): Promise<BlobRef> {
  const addresses = [...ids.keys()].map((address) => redactAddress(address, output.redact));
  return host.blobs.put('addresses', Buffer.from(JSON.stringify(addresses)));
}
