// Records as TerraformRun objects. The one named `<object>.latest` holds the newest run and the ledger, so that one
// write commits both. They are in its status, which only the controller may write; an approver writes its spec.
import type { ObjectName } from '../model/objects.ts';
import { emptyLedger, type GivenApproval, type Ledger, type Run } from '../model/records.ts';
import type { KubeObject } from './kinds.ts';
import { belongingTo, runName } from './names.ts';

export interface RunResource extends KubeObject {
  spec?: { terraform?: string; approval?: GivenApproval };
  status?: { owner: string; run?: Run; ledger?: Omit<Ledger, 'run'> };
}

type Owner = ObjectName & { uid: string };

export const latestRunOf = ({ namespace, name }: ObjectName): ObjectName => ({
  namespace,
  name: runName(name, 'latest'),
});

/** What an earlier object of the same name left behind does not count. */
export function ledgerIn(resource: RunResource | undefined, { uid }: { uid?: string }): Ledger {
  const status = resource?.status;
  return status?.ledger && status.owner === uid ? { ...status.ledger, run: status.run } : emptyLedger;
}

export const blankRun = (object: Owner, run: number | 'latest'): RunResource => ({
  metadata: {
    namespace: object.namespace,
    name: runName(object.name, run),
    ...belongingTo(object, run === 'latest' ? run : 'history'),
  },
  spec: { terraform: object.name },
});
