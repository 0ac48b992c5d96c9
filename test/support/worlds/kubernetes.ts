import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, inject, onTestFinished } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { createApi } from '../../../src/kubernetes/api/api.ts';
import { connectionFor } from '../../../src/kubernetes/api/config.ts';
import { kinds, sourceKinds } from '../../../src/kubernetes/api/kinds.ts';
import { kubeconfigFor, kubectl } from '../cluster/cluster.ts';
import { gitHttpServer } from '../git/servers.ts';
import { startNode } from '../node/node.ts';
import { toolBin } from '../tools.ts';
import { gitRepository } from './manifests.ts';
import { baseWorld } from './world.ts';

const rbac = 'rbac.authorization.k8s.io';
const otherKinds = {
  ResourceQuota: { apiVersion: 'v1', plural: 'resourcequotas' },
  RoleBinding: { apiVersion: `${rbac}/v1`, plural: 'rolebindings' },
};
const allKinds = { ...kinds, ...sourceKinds, ...otherKinds };

export const roleBinding = (role, subject) => ({
  apiVersion: `${rbac}/v1`,
  kind: 'RoleBinding',
  metadata: { name: `${role}-${subject.name}` },
  roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: role },
  subjects: [subject],
});

/**
 * A namespace of its own under Pod Security "restricted", with a controller for it alone. With pods, the controller runs
 * under the chart's service account, and runners on the image under the mock node.
 */
export async function kubernetesWorld(engine = 'tofu', { runner = 'pod', cluster = inject('cluster') } = {}) {
  const namespace = `test-${randomBytes(4).toString('hex')}`;
  const api = createApi(await connectionFor({ kubeconfig: cluster.kubeconfig }));
  const world = baseWorld(engine, () => ['--kubeconfig', cluster.kubeconfig, '-n', namespace]);
  mkdirSync(join(world.dir, 'tmp'));
  Object.assign(world.env, { TMPDIR: join(world.dir, 'tmp'), RUNTIME_NAMESPACE: 'nigari-system' });

  const declared = new Map();
  async function declare(...objects) {
    for (const object of objects) {
      if (object.kind === 'Terraform')
        declared.set(object.metadata.name, { ...object, metadata: { ...object.metadata, namespace } });
      await api.apply(allKinds[object.kind], { namespace, name: object.metadata.name }, object);
    }
  }
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await api.apply(
    kinds.Namespace,
    { name: namespace },
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } },
  );
  await declare(
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'tf-runner' } },
    roleBinding('nigari-runner', { kind: 'ServiceAccount', name: 'tf-runner', namespace }),
  );

  const inPods = runner === 'pod';
  const { TF_CLI_CONFIG_FILE } = world.env;
  const binds = [world.dir, join(toolBin('engines'), '../..')];
  const node = inPods
    ? await startNode(cluster, { namespace, binds, env: { PATH: world.probes.bin, TF_CLI_CONFIG_FILE } })
    : undefined;
  onTestFinished(() => node?.stop());
  const identity = inPods
    ? await kubeconfigFor(cluster, { serviceAccount: 'nigari', namespace: 'nigari-system' })
    : cluster.kubeconfig;
  const gitServer = await gitHttpServer(world.dir);
  const read = (kind, name) => api.get(allKinds[kind], { namespace, name });
  const list = (kind, selector?) => api.list(allKinds[kind], namespace, selector);
  let hasSource = false;

  return Object.assign(world, {
    api,
    cluster,
    namespace,
    node,
    image: `nigari:${manifest.version}`,
    declare,
    read,
    list,
    patch: (kind, name, patch, subresource?) => api.patch(allKinds[kind], { namespace, name }, patch, subresource),
    remove: (kind, name) => api.remove(allKinds[kind], { namespace, name }),
    kubectl: (...args) => kubectl(cluster, ['-n', namespace, ...args]),
    async commit(files) {
      const commit = world.repo.commit(files);
      if (!hasSource) await world.source();
      return commit;
    },
    source(spec = {}) {
      hasSource = true;
      return declare(gitRepository(`${gitServer.url}/repo/.git`, spec));
    },
    get: (name) => read('Terraform', name),
    isCurrent: () => true,
    async up(...args) {
      const settings = ['--kubeconfig', identity, '--runner', runner, '--engine', engine, '--sources', 'native'];
      const controller = world.start('controller', ...settings, ...args);
      await expect.poll(() => controller.output.all).toContain('"Ready"');
      return controller;
    },
    /** `nigari run` on the declared Terraform objects. It needs a controller. */
    run(...args) {
      const file = join(world.dir, 'declared.json');
      writeFileSync(file, JSON.stringify([...declared.values()]));
      return world.cli('run', '-f', file, ...args);
    },
    gone: (name) => expect.poll(async () => (await read('Terraform', name))?.status ?? 'gone').toBe('gone'),
    async undeclare(name) {
      await world.remove('Terraform', name);
      await world.gone(name);
    },
    async state(name, workspace = 'default') {
      const secret = await read('Secret', `tfstate-${workspace}-${name}`);
      return secret && JSON.parse(gunzipSync(Buffer.from(secret.data.tfstate, 'base64')).toString());
    },
    dropPlan: (name) => world.remove('Secret', `tfplan-default-${name}`),
    async loseWorkDir(name) {
      rmSync(join(world.env.TMPDIR, `${namespace}-${name}`), { recursive: true, force: true });
      for (const { metadata } of await list('Pod')) await world.remove('Pod', metadata.name);
    },
    async killRunner(pid, how = 'Error') {
      if (!inPods) return process.kill(pid, 'SIGKILL');
      for (const { metadata } of await list('Pod')) await node.fail(metadata.name, how);
    },
  });
}
