// `kubectl drain` refuses a pod that has no controlling owner. The owner cannot be a Terraform object, since a pod
// serves several and would be collected with one of them, perhaps during another's apply. Nor can it be the
// controller's Deployment, which is in another namespace and which an apply has to outlive.

import { type Api, unless } from '../../api/api.ts';
import { type DataResource, kinds, type OwnerReference } from '../../api/kinds.ts';

const name = 'nigari-runners';

/** One ConfigMap for all runner pods of a namespace. nigari never deletes it. */
export async function ownerOfPods(api: Api, namespace: string): Promise<OwnerReference[]> {
  const fresh: DataResource = {
    metadata: { namespace, name, labels: { 'app.kubernetes.io/created-by': 'nigari' } },
    data: { note: "This owns nigari's runner pods. Deleting it deletes them, even during an apply." },
  };
  const owner =
    (await api.get<DataResource>(kinds.ConfigMap, fresh.metadata)) ??
    (await unless(api.create(kinds.ConfigMap, fresh), 409));
  if (!owner) return ownerOfPods(api, namespace);
  return [{ apiVersion: 'v1', kind: 'ConfigMap', name, uid: owner.metadata.uid ?? '', controller: true }];
}
