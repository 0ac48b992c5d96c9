// The service accounts of runner pods. Admission copies from an account into a pod once, when the pod is created: an
// IAM role, a workload identity, pull secrets. A pod is therefore of use only while its account stays as it was.

import type { ObjectName } from '../../../model/objects.ts';
import { sha256 } from '../../../support/hash.ts';
import { canonicalJson } from '../../../support/json.ts';
import { type KubeObject, kinds } from '../../api/kinds.ts';
import type { Cluster } from '../../cluster.ts';

export interface ServiceAccount extends KubeObject {
  imagePullSecrets?: { name?: string }[];
  automountServiceAccountToken?: boolean;
}

/** A pod's token names the account's uid, so one that is made again counts as changed. */
export function versionOfAccount({ metadata, imagePullSecrets, automountServiceAccountToken }: ServiceAccount): string {
  const { 'kubectl.kubernetes.io/last-applied-configuration': _, ...noted } = metadata.annotations ?? {};
  const parts = [metadata.uid, noted, metadata.labels ?? {}, imagePullSecrets ?? [], automountServiceAccountToken];
  return sha256(canonicalJson(parts)).slice(0, 16);
}

export function watchAccounts(cluster: Cluster) {
  const accounts = cluster.watch<ServiceAccount & { version?: string }>({
    kind: kinds.ServiceAccount,
    trim(account) {
      const { namespace, name, resourceVersion } = account.metadata;
      return { metadata: { namespace, name, resourceVersion }, version: versionOfAccount(account) };
    },
    onChange() {},
  });
  return {
    /** From the server, since a job often follows an edit of its account at once. */
    async read(name: ObjectName): Promise<ServiceAccount | undefined> {
      const account = await cluster.api.get<ServiceAccount>(kinds.ServiceAccount, name);
      if (account) accounts.put(account);
      else accounts.forget(name);
      return account;
    },
    versionOf: (name: ObjectName): string | undefined => accounts.get(name)?.version,
  };
}
