import { createReadStream, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Cluster } from './cluster.ts';

export interface Write {
  verb: string;
  resource: string;
  subresource?: string;
  namespace?: string;
  name?: string;
  user: string;
}

const policy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    { level: 'None', users: ['system:apiserver'] },
    // These are sent with POST, and store nothing.
    { level: 'None', resources: [{ group: 'authentication.k8s.io' }, { group: 'authorization.k8s.io' }] },
    { level: 'Metadata', verbs: ['create', 'update', 'patch', 'delete', 'deletecollection'] },
  ],
};

const logOf = (cluster: Cluster) => join(cluster.dir, 'audit.log');

export function auditFlags(cluster: Cluster) {
  const policyFile = join(cluster.dir, 'audit-policy.json');
  writeFileSync(policyFile, JSON.stringify(policy));
  // A mark is an offset into the log, so the log must never rotate.
  return { 'audit-policy-file': policyFile, 'audit-log-path': logOf(cluster), 'audit-log-maxsize': 100_000 };
}

/** The mutating requests since an earlier call's mark, refused ones included, and the mark for the next call. */
export async function writesSince(cluster: Cluster, mark = 0): Promise<{ mark: number; writes: Write[] }> {
  const bytes = await buffer(createReadStream(logOf(cluster), { start: mark }));
  const complete = bytes.lastIndexOf('\n') + 1;
  const lines = bytes.toString('utf8', 0, complete).split('\n').filter(Boolean);
  const writes = lines.map((line): Write => {
    const { verb, objectRef, user, impersonatedUser } = JSON.parse(line);
    const { resource, subresource, namespace, name } = objectRef;
    return { verb, resource, subresource, namespace, name, user: (impersonatedUser ?? user).username };
  });
  return { mark: mark + complete, writes };
}
