// Each home's client, with the home that it talks to, and a way to leave in that home what a runner would.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { Client } from '../../src/client/client.ts';
import { embeddedClient } from '../../src/embedded/client.ts';
import { registerUp } from '../../src/embedded/manifests/scope.ts';
import { blobsOf } from '../../src/embedded/store/blobs.ts';
import { createApi } from '../../src/kubernetes/api/api.ts';
import { connectionFor } from '../../src/kubernetes/api/config.ts';
import { jobName } from '../../src/kubernetes/api/names.ts';
import { clusterClient } from '../../src/kubernetes/client.ts';
import { putBlob } from '../../src/kubernetes/records/blobs.ts';
import { encode } from '../../src/kubernetes/runners/job-secret.ts';
import type { JobResult } from '../../src/model/job.ts';
import { keyOf, type Terraform } from '../../src/model/objects.ts';
import type { BlobRef } from '../../src/model/records/blobs.ts';
import type { Home } from '../../src/reconcile/ports.ts';
import { kubeconfigFor } from '../support/cluster/cluster.ts';
import { roleBinding } from '../support/worlds/kubernetes.ts';
import { harnesses } from './harnesses.ts';

export interface ClientHarness {
  home: Home;
  namespace: string;
  /** The client of somebody who may do everything. */
  client: Client;
  /** Another person who may approve, and the name that the home knows them by. */
  approver(name: string): Promise<{ client: Client; user: string }>;
  declare(...manifests: object[]): Promise<void>;
  /** Takes away whatever would bring the object back after its deletion. */
  retract(name: string): void;
  putBlob(object: Terraform, content: Buffer): Promise<BlobRef>;
  /** Leaves an ended job, with its log in the pieces in which it was written. */
  endJob(object: Terraform, id: string, result: JobResult, log?: string[]): Promise<void>;
}

async function embedded(): Promise<ClientHarness> {
  const { world, home, namespace, pool } = await harnesses.embedded();
  const db = world.db();
  // As a running `up` does. Otherwise a request would start a controller of its own.
  registerUp(db, { paths: [world.manifests] });
  function clientOf(user?: string): Client {
    const client = embeddedClient(db, { pool, onNote() {}, user });
    onTestFinished(() => client.close());
    return client;
  }
  return {
    home,
    namespace,
    client: clientOf(),
    approver: async (user) => ({ client: clientOf(user), user }),
    declare: world.declare,
    retract: (name) => rmSync(join(world.manifests, `Terraform-${name}.yaml`)),
    putBlob: (object, content) => blobsOf(db, object).put('text', content),
    async endJob(object, id, result, log = []) {
      const key = keyOf(object);
      db.run("INSERT INTO jobs (id, key, runner, result) VALUES (?, ?, '', ?)", id, key, JSON.stringify(result));
      for (const [index, text] of log.entries())
        db.run('INSERT INTO logs VALUES (?, ?, ?, ?)', key, id, log.slice(0, index).join('').length, text);
    },
  };
}

async function kubernetes(): Promise<ClientHarness> {
  const { world, home, namespace } = await harnesses.kubernetes('process');
  return {
    home,
    namespace,
    client: clusterClient(world.api),
    async approver(name) {
      await world.declare(
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } },
        roleBinding('nigari-approver', { kind: 'ServiceAccount', name, namespace }),
      );
      const kubeconfig = await kubeconfigFor(world.cluster, { serviceAccount: name, namespace });
      const client = clusterClient(createApi(await connectionFor({ kubeconfig })));
      // A new role binding takes a moment to count.
      await expect.poll(() => client.list(namespace)).toBeDefined();
      return { client, user: `system:serviceaccount:${namespace}:${name}` };
    },
    declare: world.declare,
    retract() {},
    putBlob: (object, content) => putBlob(world.api, { object }, 'text', content),
    endJob: (_object, id, result, log = []) =>
      world.declare({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: jobName(id) },
        data: { result: encode(result), log: Buffer.from(log.join('')).toString('base64') },
      }),
  };
}

export const clientHarnesses = { embedded, kubernetes };
