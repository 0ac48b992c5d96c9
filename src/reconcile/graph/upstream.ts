// The objects above a dependant whose outputs are about to change.

import { keyOf, type Terraform } from '../../model/objects.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import type { OutputChanges, PlanSummary } from '../../model/records/plan.ts';
import type { Forecast } from '../../model/records/previews.ts';
import type { SeenState } from '../../model/records/recovery.ts';
import { stateInUse } from '../../plan/conflicts/peers.ts';
import { sha256 } from '../../support/hash.ts';

export interface Changing extends Pick<SeenState, 'location' | 'server'> {
  object: Terraform;
  /** Absent if they are not known. */
  outputs?: OutputChanges;
}

/** `plan` is the object's waiting plan or its preview. Without one, its outputs are not known. It gives nothing if they stay as they are. */
export function changeBy(
  object: Terraform,
  ledger: Ledger,
  plan: (Pick<Forecast, 'outputs' | 'location' | 'server'> & { summary?: PlanSummary }) | undefined,
): Changing | undefined {
  const { location, server } = (plan?.location ? plan : stateInUse(ledger)) ?? {};
  // An earlier release kept no planned outputs.
  const isUnchanged = plan && !plan.outputs && !plan.summary?.counts.output;
  return isUnchanged ? undefined : { object, location, server, outputs: plan?.outputs };
}

/** It links to what lies further up, since a copy for each object of a chain would take the square of its length. */
export interface Upstream {
  /** Changes with any of it. */
  key: string;
  own?: Changing;
  above: Upstream[];
}

export function upstreamOf(own: Changing | undefined, all: (Upstream | undefined)[]): Upstream | undefined {
  const above = [...new Set(all.filter((each) => each !== undefined))];
  if (!own && above.length <= 1) return above[0];
  const parts = [own && keyOf(own.object), own?.object.generation, own?.location, own?.outputs?.blob.hash];
  return { key: sha256([...parts, ...above.map(({ key }) => key)].join()), own, above };
}

/** By `namespace/name`, the nearest first. */
export function changingIn(upstream: Upstream | undefined): Map<string, Changing> {
  const found = new Map<string, Changing>();
  // A set's iterator also visits what is added on the way, each once.
  const pending = new Set(upstream ? [upstream] : []);
  for (const { own, above } of pending) {
    if (own && !found.has(keyOf(own.object))) found.set(keyOf(own.object), own);
    for (const next of above) pending.add(next);
  }
  return found;
}
