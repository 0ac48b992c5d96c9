// A real control plane, the controller under the chart's service account, and runner pods on the mock node.

import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import manifest from '../../package.json' with { type: 'json' };
import { type Api, createApi } from '../../src/kubernetes/api/api.ts';
import { connectionFor } from '../../src/kubernetes/api/config.ts';
import { startInformer } from '../../src/kubernetes/api/informer.ts';
import { type DataResource, type Kind, type KubeObject, kinds, sourceKinds } from '../../src/kubernetes/api/kinds.ts';
import { annotations, belongingTo, labels } from '../../src/kubernetes/api/names.ts';
import { openHome } from '../../src/kubernetes/home.ts';
import { allocatorEnv } from '../../src/kubernetes/install/controller.ts';
import type { TerraformResource } from '../../src/kubernetes/objects/resource.ts';
import { packName } from '../../src/kubernetes/records/packs/pack.ts';
import { isPack } from '../../src/kubernetes/records/packs/repack.ts';
import { loadPlanKey } from '../../src/kubernetes/records/records.ts';
import { latestRunOf, ledgerIn, type RunResource } from '../../src/kubernetes/records/run-resource.ts';
import type { Terraform } from '../../src/model/objects.ts';
import type { Ledger } from '../../src/model/records/ledger.ts';
import { readyOf } from '../../src/model/status.ts';
import { installNigari, kubeconfigFor, startCluster, writesSince } from '../../test/support/cluster/cluster.ts';
import { startNode } from '../../test/support/node/node.ts';
import { toolBin } from '../../test/support/tools.ts';
import { forEach } from '../measure.ts';
import { type Running, startNigari } from '../processes.ts';
import { countPlans, createProject, nigariBin } from '../project.ts';
import { serveArtifacts } from './artifacts.ts';
import { inDefault, type Rig, type RigOptions } from './rig.ts';

const [namespace, ownNamespace] = ['default', 'nigari-system'];

export async function kubernetesRig(scratch: string, { cliConfig }: RigOptions = {}) {
  const cluster = await startCluster();
  const closing = new AbortController();
  const undo: (() => unknown)[] = [() => closing.abort(), cluster.stop];
  await installNigari(cluster);
  const { dir, env, nigari } = createProject(scratch);
  const plans = countPlans(dir);
  mkdirSync(join(dir, 'tmp'));
  Object.assign(env, { TMPDIR: join(dir, 'tmp'), RUNTIME_NAMESPACE: ownNamespace });
  const podEnv = { PATH: dirname(plans.path), TF_CLI_CONFIG_FILE: cliConfig ?? env.TF_CLI_CONFIG_FILE ?? '' };
  const node = await startNode(cluster, { namespace, binds: [dir, join(toolBin('engines'), '../..')], env: podEnv });
  undo.unshift(node.stop);
  const kubeconfig = await kubeconfigFor(cluster, { serviceAccount: 'nigari', namespace: ownNamespace });
  const artifacts = await serveArtifacts(join(dir, 'repo'));
  const api = createApi(await connectionFor({ kubeconfig: cluster.kubeconfig }));
  const source = inDefault('repo');
  await api.create(sourceKinds.GitRepository, { metadata: source, spec: { url: 'https://git.invalid/repo' } });

  const watching = { namespace, signal: closing.signal, onChange() {}, onError: console.error };
  const terraforms = startInformer<TerraformResource>(api, { ...watching, kind: kinds.Terraform });
  const runs = startInformer<RunResource>(api, { ...watching, kind: kinds.TerraformRun });

  const rig = {
    title: 'Kubernetes',
    dir,
    nigari: (...args) => nigari('--kubeconfig', cluster.kubeconfig, '-n', namespace, ...args),
    async declare(objects) {
      await forEach(objects, 16, async (object) => {
        const kind = object.kind === 'Secret' ? kinds.Secret : kinds.Terraform;
        await api.apply(kind, inDefault(object.metadata.name), object);
      });
    },
    async commit(files) {
      const artifact = await artifacts.pack(files);
      return () =>
        api.patch(sourceKinds.GitRepository, source, { status: { artifact } }, 'status').then(() => artifact.revision);
    },
    async start(...flags): Promise<Running> {
      const controller = startNigari(['controller', '--kubeconfig', kubeconfig, ...flags], dir, {
        ...env,
        ...allocatorEnv,
      });
      undo.unshift(controller.stop);
      await controller.prints('"Leading"');
      return controller;
    },
    requestCheck: (name) =>
      api.patch(kinds.Terraform, inDefault(name), {
        metadata: { annotations: { [annotations.reconcile]: String(Date.now()) } },
      }),
    ledger(name) {
      const latest = runs.get(latestRunOf(inDefault(name)));
      return ledgerIn(latest, { uid: latest?.status?.owner });
    },
    currentAt: (revision) =>
      terraforms
        .all()
        .filter(({ status }) => status?.lastAttemptedRevision === revision && readyOf(status)?.reason !== 'Progressing')
        .length,
    plans: plans.count,
    fetches: artifacts.downloads,
    writes: async () => (await writesSince(cluster)).writes.filter((write) => write.namespace === namespace).length,
    async storedBytes() {
      const stored: Kind[] = [kinds.Terraform, kinds.TerraformRun, kinds.Secret, kinds.ConfigMap];
      return JSON.stringify(await Promise.all(stored.map((kind) => api.list(kind, namespace)))).length;
    },
    backendBlock: (name) => `terraform {
  backend "kubernetes" {
    secret_suffix = "${name}"
    config_path   = "${cluster.kubeconfig}"
  }
}`,
    async open() {
      const stopping = new AbortController();
      const home = await openHome({
        api,
        planKey: await loadPlanKey(api, ownNamespace),
        shard: 'all',
        runner: 'pod',
        sources: 'flux',
        cacheDir: join(dir, 'seeding'),
        crossNamespace: false,
        script: nigariBin,
        image: `nigari:${manifest.version}`,
        idleMs: 600_000,
        startTimeoutMs: 600_000,
        leading: () => false,
        signal: stopping.signal,
        onError: console.error,
      });
      return { home, close: () => stopping.abort() };
    },
    copierOf: (original) => secretCopier(api, original),
    async close() {
      for (const step of undo) await step();
    },
  } satisfies Rig;
  return rig;
}

/** The names of blobs and jobs end in hex digits, which a copy replaces in the Secret and in the ledger. */
async function secretCopier(api: Api, original: Terraform) {
  const secrets = await api.list<DataResource>(kinds.Secret, namespace, `${labels.owner}=${original.uid}`);
  const state = await api.get<DataResource>(kinds.Secret, inDefault(`tfstate-default-${original.name}`));
  const create = ({ data, metadata: old }: DataResource, name: string, own: Partial<KubeObject['metadata']>) => {
    const merged = {
      labels: { ...old.labels, ...own.labels },
      annotations: { ...old.annotations, ...own.annotations },
    };
    return api.create(kinds.Secret, { metadata: { namespace, name, ...merged }, data });
  };
  return async (copy: Terraform, ledger: Ledger, edit: (state: string) => string): Promise<Ledger> => {
    let text = JSON.stringify(ledger);
    for (const secret of secrets) {
      const { name, labels: own } = secret.metadata;
      const [old, fresh] = isPack(secret)
        ? [name, packName(copy.uid)]
        : [name.slice(-12), randomBytes(6).toString('hex')];
      text = text.replaceAll(`${old}"`, `${fresh}"`);
      await create(secret, name.replace(old, fresh), belongingTo(copy, own?.[labels.record] ?? ''));
    }
    if (state) {
      const original = gunzipSync(Buffer.from(state.data?.tfstate ?? '', 'base64')).toString();
      const data = { tfstate: gzipSync(edit(original)).toString('base64') };
      await create({ ...state, data }, `tfstate-default-${copy.name}`, { labels: { tfstateSecretSuffix: copy.name } });
    }
    return JSON.parse(text);
  };
}
