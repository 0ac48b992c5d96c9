// The image, run by the mock node. This also holds the node to what other tests expect of it.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { api } from '../support/cluster/cluster.ts';
import { tempDir } from '../support/files.ts';
import { imageName } from '../support/image/image.ts';
import { startNode } from '../support/node/node.ts';

const cluster = inject('cluster');
const sh = (script) => ({ command: ['sh', '-ec', script] });
const scratch = { volumes: [{ name: 'tmp', emptyDir: {} }] };
const inScratch = { workingDir: '/tmp', volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }] };

/** A namespace with a node of its own, for one pod named `probe`. */
async function onNode(options = {}) {
  const namespace = `image-${randomUUID().slice(0, 8)}`;
  const base = `/api/v1/namespaces/${namespace}`;
  await api(cluster, 'POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  const node = await startNode(cluster, { namespace, ...options });
  onTestFinished(async () => {
    await node.stop();
    await api(cluster, 'DELETE', base);
  });
  const create = (resource, name, body) => api(cluster, 'POST', `${base}/${resource}`, { metadata: { name }, ...body });
  await create('serviceaccounts', 'probe');
  const status = async () => (await api(cluster, 'GET', `${base}/pods`)).items[0]?.status;
  const logs = () => node.logs('probe');
  const start = (container, spec = {}) => {
    const containers = [{ name: 'main', image: imageName, ...container }];
    return create('pods', 'probe', {
      spec: { restartPolicy: 'Never', serviceAccountName: 'probe', containers, ...spec },
    });
  };
  const state = async () => (await status())?.containerStatuses?.[0].state;
  async function run(container, spec?) {
    await start(container, spec);
    await expect.poll(async () => (await status()).phase).toMatch(/Succeeded|Failed/);
    expect((await status()).phase, logs()).toBe('Succeeded');
    return logs();
  }
  const remove = (gracePeriodSeconds) => api(cluster, 'DELETE', `${base}/pods/probe`, { gracePeriodSeconds });
  return { namespace, node, create, start, run, remove, status, state, logs };
}

describe('the image', () => {
  test('starts nigari', async () => {
    const { run } = await onNode();
    expect(await run({ args: ['version'] })).toBe(`nigari ${manifest.version}\n`);
  });

  test('prints its own install manifests', async () => {
    const { run } = await onNode();
    expect(await run({ args: ['install', '--export'] })).toContain('kind: Deployment');
  });

  test('runs as a named user other than root, on a read-only root', async () => {
    const { run } = await onNode();
    const output = await run(sh('id -u; id -un; echo $HOME; ! touch /opt/nigari/file'));
    expect(output).toMatch(/^65532\nrunner\n\/home\/runner\n.*Read-only file system/);
  });

  test('has OpenTofu, git with LFS, ssh, CA certificates and SQLite', async () => {
    const { run } = await onNode();
    const script = `
      terragrunt --version; sops --version --disable-version-check; tofu version; git --version; git lfs version; gpg --version; ssh -G localhost | grep '^user '
      test -s /etc/ssl/certs/ca-certificates.crt
      node -e "new (require('/opt/nigari/node_modules/libsql'))(':memory:')"
      echo 'resource "terraform_data" "a" {}' > main.tf; tofu apply -auto-approve -no-color`;
    const output = await run({ ...sh(script), ...inScratch }, scratch);
    expect(output).toMatch(/OpenTofu v1\.1[12]\..*git version.*git-lfs.*user runner.*Apply complete/s);
  });

  test('has the licences of its programs, and the notices and the SBOM of its bundles', async () => {
    const { run } = await onNode();
    const output = await run(sh('cd /opt/nigari; find LICENSE licenses dist -maxdepth 5 -type f -readable'));
    for (const file of [/^LICENSE$/m, /^dist\/THIRD_PARTY_NOTICES.txt$/m, /^dist\/sbom.cdx.json$/m])
      expect(output).toMatch(file);
    for (const name of ['opentofu', 'terragrunt', 'go-sops'])
      expect(output).toMatch(RegExp(`licenses/${name}-.*LICENSE`));
  });

  test('passes SIGTERM to nigari, and not to its children', async () => {
    const { create, start, remove, status, logs } = await onNode({ env: { PATH: '/probe' } });
    const nigari = `#!/bin/sh
      trap 'echo terminated; kill -USR1 $!; wait; exit 0' TERM
      sh -c 'trap "echo child alive; exit" USR1; echo started; while :; do sleep 0.1; done' &
      wait`;
    await create('configmaps', 'program', { data: { nigari } });
    const volumes = [{ name: 'program', configMap: { name: 'program', defaultMode: 0o555 } }];
    await start({ volumeMounts: [{ name: 'program', mountPath: '/probe' }] }, { volumes });
    await expect.poll(logs).toBe('started\n');
    await remove(600);
    await expect.poll(status).toBeUndefined();
    expect(logs()).toBe('started\nterminated\nchild alive\n');
  });
});

describe('the mock node', () => {
  const forever = sh('echo started; exec sleep infinity');

  test('gives a pod its environment, volumes and host folders, after its init containers', async () => {
    const dir = tempDir();
    const { create, run } = await onNode({ binds: [dir], env: { EXTRA: 'extra' } });
    await create('secrets', 'secret', { stringData: { key: 'hidden' } });
    await create('configmaps', 'settings', { data: { COLOUR: 'red' } });
    const container = {
      ...sh(`echo $MY_COLOUR $JOINED $EXTRA \${ABSENT-unset} $HOSTNAME \`cat /tmp/init /secret/key\` > ${dir}/out`),
      envFrom: [{ prefix: 'MY_', configMapRef: { name: 'settings' } }, { secretRef: { name: 'none', optional: true } }],
      env: [
        { name: 'KEY', valueFrom: { secretKeyRef: { name: 'secret', key: 'key' } } },
        { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
        { name: 'ABSENT', valueFrom: { configMapKeyRef: { name: 'settings', key: 'none', optional: true } } },
        { name: 'JOINED', value: '$(KEY)-$(POD)-$$(POD)' },
      ],
      volumeMounts: [...inScratch.volumeMounts, { name: 'secret', mountPath: '/secret' }],
    };
    await run(container, {
      initContainers: [{ name: 'init', image: imageName, ...sh('echo first > init'), ...inScratch }],
      volumes: [...scratch.volumes, { name: 'secret', secret: { secretName: 'secret' } }],
    });
    expect(readFileSync(join(dir, 'out'), 'utf8')).toBe('red hidden-probe-$(POD) extra unset probe first hidden\n');
  });

  test('gives a pod a token that the API server accepts', async () => {
    const { namespace, run } = await onNode();
    const dir = '/var/run/secrets/kubernetes.io/serviceaccount';
    const script = `
      const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
      fetch('https://' + host + ':' + port + '/apis/authentication.k8s.io/v1/selfsubjectreviews', {
        method: 'POST',
        body: '{}',
        headers: { authorization: 'Bearer ' + fs.readFileSync('${dir}/token'), 'content-type': 'application/json' },
      }).then((response) => response.text()).then(console.log)`;
    const env = [{ name: 'NODE_EXTRA_CA_CERTS', value: `${dir}/ca.crt` }];
    expect(await run({ command: ['node', '-e', script], env })).toContain(`system:serviceaccount:${namespace}:probe`);
  });

  test('reports an exit code', async () => {
    const { start, state } = await onNode();
    await start(sh('exit 3'));
    await expect.poll(state).toMatchObject({ terminated: { exitCode: 3, reason: 'Error' } });
  });

  test.for([
    ['ImagePullBackOff', { image: 'nigari:unknown' }],
    ['CreateContainerConfigError', { envFrom: [{ secretRef: { name: 'none' } }] }],
  ])('reports %s', async ([reason, container]) => {
    const { start, state, remove, status } = await onNode();
    await start(container);
    await expect.poll(state).toMatchObject({ waiting: { reason } });
    await remove(600);
    await expect.poll(status).toBeUndefined();
  });

  test('reports a pod that it does not match as unschedulable', async () => {
    const { start, status } = await onNode();
    await start(forever, { nodeSelector: { gpu: 'yes' } });
    await expect.poll(status).toMatchObject({ phase: 'Pending', conditions: [{ reason: 'Unschedulable' }] });
  });

  test.for([
    ['OOMKilled', { containerStatuses: [{ state: { terminated: { reason: 'OOMKilled', exitCode: 137 } } }] }],
    ['Evicted', { reason: 'Evicted' }],
  ])('fails a pod as %s', async ([how, expected]) => {
    const { node, start, status, logs } = await onNode();
    await start(forever);
    await expect.poll(logs).toBe('started\n');
    await node.fail('probe', how);
    expect(await status()).toMatchObject({ phase: 'Failed', ...expected });
  });

  test('keeps a deleted pod while paused, then kills what ignores SIGTERM', async () => {
    const { node, start, remove, status } = await onNode();
    await start(forever);
    await expect.poll(status).toMatchObject({ phase: 'Running' });
    node.pause();
    await remove(1);
    expect(await status()).toMatchObject({ phase: 'Running' });
    node.resume();
    await expect.poll(status).toBeUndefined();
  });
});
