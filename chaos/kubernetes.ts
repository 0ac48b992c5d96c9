import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { serveArtifacts } from '../bench/rigs/artifacts.ts';
import { type Api, createApi } from '../src/kubernetes/api/api.ts';
import { connectionFor } from '../src/kubernetes/api/config.ts';
import { type DataResource, type KubeObject, kinds, sourceKinds } from '../src/kubernetes/api/kinds.ts';
import { clusterClient } from '../src/kubernetes/client.ts';
import type { TerraformResource } from '../src/kubernetes/objects/resource.ts';
import { installNigari, kubeconfigFor, api as request, startCluster } from '../test/support/cluster/cluster.ts';
import { startNode } from '../test/support/node/node.ts';
import { toolBin, toolsDir } from '../test/support/tools.ts';
import { mountDisk } from './disk.ts';
import { type Home, terraformWith } from './home.ts';
import type { LaneSpec } from './schedule.ts';
import { within } from './wait.ts';

/** One control plane for all lanes. */
export async function startControlPlane() {
  const cluster = await startCluster();
  await installNigari(cluster);
  const api = createApi(await connectionFor({ kubeconfig: cluster.kubeconfig }));
  /** Lanes that are being set up, which unlike nigari do not put up with a restart. */
  const busy = new Set<unknown>();
  function restart(whileDown: () => Promise<void>) {
    if (busy.size) return undefined;
    busy.add(restart);
    return cluster.restartApiServer({ whileDown }).finally(() => busy.delete(restart));
  }
  return { cluster, api, busy, restart };
}

export type ControlPlane = Awaited<ReturnType<typeof startControlPlane>>;

async function createTenant({ cluster }: ControlPlane, namespace: string) {
  const rbac = 'rbac.authorization.k8s.io';
  const metadata = { name: 'tf-runner' };
  await request(cluster, 'POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  await request(cluster, 'POST', `/api/v1/namespaces/${namespace}/serviceaccounts`, { metadata });
  await request(cluster, 'POST', `/apis/${rbac}/v1/namespaces/${namespace}/rolebindings`, {
    metadata,
    roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'nigari-runner' },
    subjects: [{ kind: 'ServiceAccount', namespace, ...metadata }],
  });
}

/** As docs/backup.md has it: without status, uid or owners, and with the Terraform objects last. */
async function restoreNamespace(api: Api, namespace: string, withoutState: boolean): Promise<void> {
  const saved = [];
  for (const kind of [kinds.Secret, kinds.TerraformRun, kinds.Terraform])
    for (const object of await api.list<KubeObject & { status?: unknown }>(kind, namespace))
      saved.push({ kind, object });
  for (const {
    kind,
    object: {
      metadata: { name },
    },
  } of saved) {
    if (kind === kinds.Terraform) await api.patch(kind, { namespace, name }, { metadata: { finalizers: null } });
    await api.remove(kind, { namespace, name });
  }
  for (const {
    kind,
    object: { status, metadata, ...rest },
  } of saved) {
    const { name, labels, annotations } = metadata;
    if (!withoutState || !name.startsWith('tfstate-'))
      await api.create(kind, { ...rest, metadata: { namespace, name, labels, annotations } });
  }
}

/** A namespace with a controller of its own. Process runners work on a disk that can be filled. */
export async function kubernetesHome(
  spec: LaneSpec,
  dir: string,
  cliConfig: string,
  plane: ControlPlane,
): Promise<Home> {
  const { cluster, api, busy } = plane;
  const { name: namespace, home, engine } = spec;
  const name = { namespace, name: 'app' };
  busy.add(spec);
  await createTenant(plane, namespace);
  const artifact = await (await serveArtifacts(join(dir, 'project'), 'app')).pack({});
  await api.create(sourceKinds.GitRepository, { metadata: name, spec: { url: 'https://git.invalid/app' } });
  await api.patch(sourceKinds.GitRepository, name, { status: { artifact } }, 'status');

  let identity = cluster.kubeconfig;
  if (home === 'pod') {
    const env = { PATH: toolBin('engines'), TF_CLI_CONFIG_FILE: cliConfig };
    await startNode(cluster, { namespace, binds: [dir, toolsDir], env });
    identity = await kubeconfigFor(cluster, { serviceAccount: 'nigari', namespace: 'nigari-system' });
  }
  busy.delete(spec);

  const read = (object: string) => api.get<TerraformResource>(kinds.Terraform, { namespace, name: object });
  /** Waits for a restart of the API server to end, and allows none meanwhile. */
  async function undisturbed(work: () => Promise<void>): Promise<void> {
    busy.add(spec);
    await within(120_000, () => !busy.has(plane.restart));
    await work().finally(() => busy.delete(spec));
  }

  return {
    controller: ['controller', '--kubeconfig', identity, '-n', namespace, '--runner', home, '--engine', engine],
    flags: ['--kubeconfig', cluster.kubeconfig, '-n', namespace],
    disk: home === 'process' ? mountDisk(join(dir, 'tmp')) : undefined,
    async declare(declared, name) {
      const object = terraformWith({ ...declared, sourceRef: { kind: 'GitRepository', name: 'app' } }, name);
      await api.apply(kinds.Terraform, { namespace, name }, object);
    },
    remove: (name) =>
      undisturbed(async () => {
        await api.remove(kinds.Terraform, { namespace, name });
        await within(60_000, async () => !(await read(name)));
      }),
    restore: (withoutState) => undisturbed(() => restoreNamespace(api, namespace, withoutState)),
    async status(name) {
      const resource = await read(name);
      return resource?.status?.observedGeneration === resource?.metadata.generation ? resource?.status : undefined;
    },
    hasJob: async () => Boolean((await clusterClient(api).get(name))?.ledger.claim),
    async state() {
      const secret = await api.get<DataResource>(kinds.Secret, { namespace, name: 'tfstate-default-app' });
      const packed = secret?.data?.tfstate;
      return packed && gunzipSync(Buffer.from(packed, 'base64')).toString();
    },
    restartApiServer: plane.restart,
  };
}
