// TerraformPlans: copies of the masked text of the plans that wait. RBAC cannot give one Secret of a namespace without
// its name, so this is how an approver reads a plan without the right to read state and credentials.
import type { ObjectName } from '../../model/objects.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import { type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { KubeObject } from '../api/kinds.ts';
import { runName } from '../api/names.ts';

export interface PlanResource extends KubeObject {
  /** `text` is compressed with gzip, in base64. It is absent if it does not fit. */
  spec?: { terraform?: string; text?: string };
}

export const maxTextBytes = 700 * 2 ** 10;

export const copyOf = ({ namespace, name }: ObjectName, { hash }: BlobRef): ObjectName => ({
  namespace,
  name: runName(name, hash.slice(0, 16)),
});

/** The texts that somebody may be asked to approve. */
export const waitingTexts = (ledger: Ledger): BlobRef[] =>
  [pendingRun(ledger), ledger.downstream, ...(ledger.previews ?? [])].flatMap((holder) => holder?.plan?.text ?? []);
