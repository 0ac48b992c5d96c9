// A namespace that is being deleted starts no pod, and loses its records and Secrets at once. Only the Terraform object
// stays, held by its finalizer. So an object that is to be destroyed carries a note of what it would leave behind.

import * as z from 'zod';
import { readResources } from '../../client/resources.ts';
import type { JobInputs } from '../../model/job.ts';
import { keyOf, type Terraform } from '../../model/objects.ts';
import type { Problem } from '../../model/problem.ts';
import { fromPrivateBlob } from '../../model/records/blobs.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import { neverApplies } from '../../plan/approval/approval.ts';
import { listSome } from '../../plan/describe.ts';
import { mustDestroy } from '../../plan/situation.ts';
import type { Records } from '../../reconcile/ports.ts';
import { remembering } from '../../support/cache.ts';
import { structureIn } from '../../support/json.ts';
import { type Api, pathOf, unless } from '../api/api.ts';
import { type KubeObject, kinds } from '../api/kinds.ts';
import { annotations } from '../api/names.ts';

const noteSchema = z.object({
  count: z.int().min(0),
  /** The first few. */
  addresses: z.array(z.string()),
  stateSecret: z.string().optional(),
});

const [listed, addressLimit] = [20, 200];

/** Returns the annotation that the object should have. Without records, it keeps the one that it has. */
export function createResourceNotes(records: Pick<Records, 'readBlob'>) {
  const remembered = remembering<string | undefined>({ max: 5000 });

  async function read(object: Terraform, ledger: Ledger): Promise<string | undefined> {
    const { items, asOf } = await readResources(records, { object, ledger });
    const stored = ledger.inForce && (await records.readBlob(object, ledger.inForce.inputs));
    if (!asOf || !stored) return undefined;
    const { backend, workspace } = fromPrivateBlob<JobInputs>(stored);
    const isHere = backend.kind === 'kubernetes' && !backend.configPath;
    return JSON.stringify({
      count: items.length,
      addresses: items.slice(0, listed).map(({ address }) => address.slice(0, addressLimit)),
      stateSecret: isHere ? `tfstate-${workspace}-${backend.secretSuffix}` : undefined,
    });
  }

  return async (object: Terraform, ledger: Ledger): Promise<string | undefined> => {
    const current = object.annotations?.[annotations.resources];
    if (!mustDestroy({ object, ledger }))
      return object.spec.destroyResourcesOnDeletion && !neverApplies(object.spec) ? current : undefined;
    const blobs = [ledger.index?.blob, ledger.resources, ledger.inForce?.inputs].map((blob) => blob?.hash);
    return (await remembered(String([keyOf(object), ...blobs]), () => read(object, ledger))) ?? current;
  };
}

/** A controller that may not read the namespace takes it to be active. */
export async function isTerminating(api: Api, name: string): Promise<boolean> {
  const namespace = await unless(api.send<KubeObject>('GET', pathOf(kinds.Namespace, { name })), 403, 404);
  return Boolean(namespace?.metadata.deletionTimestamp);
}

export function orphanProblem({ namespace, name, annotations: noted }: Terraform): Problem {
  const note = noteSchema.safeParse(structureIn(noted?.[annotations.resources] ?? '')).data;
  const patch = `kubectl patch terraform ${name} -n ${namespace} --type=merge -p '{"spec":{"destroyResourcesOnDeletion":false}}'`;
  const lines = [
    `Namespace ${namespace} is terminating, so no runner can start in it, and nothing will be destroyed.`,
    orphansIn(note),
    note?.stateSecret
      ? `Its state, the Secret ${note.stateSecret}, is deleted with the namespace. Delete the resources by hand, or restore a backup and delete the object first.`
      : 'State outside this namespace stays: to destroy the resources, create the object again with the same backend, and delete it.',
    `To let the namespace go, set spec.destroyResourcesOnDeletion to false: ${patch}`,
  ];
  return { reason: 'NamespaceTerminating', message: lines.join('\n') };
}

function orphansIn(note: z.infer<typeof noteSchema> | undefined): string {
  if (!note) return 'Its resources are orphaned. The records that listed them are deleted with the namespace.';
  if (!note.count) return 'Nothing is orphaned: its state held no resources when it was last read.';
  const which = note.count === 1 ? '1 resource is' : `${note.count} resources are`;
  return `${which} orphaned: ${listSome(note.addresses, listed, note.count)}.`;
}
