// The commands as a client of the API server: how they sign in, wait and read with few rights.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { start, startNigari } from '../support/cli.ts';
import { kubeconfigFor } from '../support/cluster/cluster.ts';
import { writeKubeconfig } from '../support/cluster/identities.ts';
import { tempDir } from '../support/files.ts';
import { toolBin } from '../support/tools.ts';
import { kubernetesWorld, roleBinding } from '../support/worlds/kubernetes.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';

test('an approver reads the waiting plan without the right to read Secrets, and kubectl shows its counts', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  const user = (name) => ({ kind: 'User', apiGroup: 'rbac.authorization.k8s.io', name });
  await world.declare(
    terraform('app'),
    roleBinding('nigari-viewer', user('viewer')),
    roleBinding('nigari-approver', user('approver')),
    roleBinding('nigari-editor', user('editor')),
  );
  const [viewer, approver, editor] = await Promise.all(
    ['viewer', 'approver', 'editor'].map((name) => kubeconfigFor(world.cluster, { user: name })),
  );
  await world.up();
  const id = await world.pending('app');

  await expect(world.kubectl('--kubeconfig', approver, 'get', 'secrets')).rejects.toThrow(/forbidden/i);
  const shown = await world.cli('show', 'plan', 'app', '--kubeconfig', approver);
  expect(shown).toMatchObject({ code: 0, stdout: (await world.cli('show', 'plan', 'app')).stdout });
  expect(shown.stdout).toContain('Plan: 1 to add');
  expect((await world.cli('rollout', 'show', '--kubeconfig', approver)).stdout).toContain('Plan: 1 to add');
  expect(await world.cli('show', 'plan', 'app', '--kubeconfig', viewer)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"get" on terraformplans'),
  });

  const noLogs = expect.stringContaining('Reading logs is forbidden');
  expect(await world.cli('logs', 'app', '--kubeconfig', approver)).toMatchObject({ code: 1, stderr: noLogs });
  const replanned = await world.cli('replan', 'app', '--kubeconfig', editor);
  expect(replanned).toMatchObject({ stdout: expect.stringContaining('Plan: 1 to add'), stderr: noLogs });

  expect(await world.kubectl('get', 'tf')).toMatch(/READY +CHANGES +STATUS.*\napp +Unknown +1 to add/);
  expect(await world.kubectl('describe', 'tf', 'app')).toMatch(/Counts:\s+Create: +1/);
  expect(await world.kubectl('get', 'tfrun', 'app.latest')).toMatch(/ADD +CHANGE +REPLACE +DESTROY\n.* first +1\b/);

  const [copy] = await world.list('TerraformPlan');
  await world.remove('TerraformPlan', copy.metadata.name);
  expect((await world.cli('show', 'plan', 'app', '--kubeconfig', approver)).stdout).toBe(shown.stdout);

  await world.cli('approve', 'app', id, '--kubeconfig', approver);
  await world.applied('app', id);
  await expect.poll(() => world.list('TerraformPlan')).toEqual([]);
  expect((await world.cli('show', 'plan', 'app', '--kubeconfig', approver)).stderr).toContain('no longer waits');

  await world.declare(terraform('app', { vars: vars({ subject: 'Moon' }) }));
  await expect.poll(() => world.list('TerraformPlan')).toHaveLength(1);
  await world.undeclare('app');
  await expect.poll(() => world.list('TerraformPlan')).toEqual([]);
});

const apiVersion = 'client.authentication.k8s.io/v1';

/** A kubeconfig whose plugin lies beside it, notes what it is told, and prints the next of `statuses`. */
function withPlugin(statuses, exec = {}) {
  const dir = tempDir();
  mkdirSync(join(dir, 'bin'));
  for (const [index, status] of statuses.entries())
    writeFileSync(join(dir, `answer-${index + 1}`), JSON.stringify({ apiVersion, kind: 'ExecCredential', status }));
  const script = `#!/bin/sh
    cd "$(dirname "$0")/.."
    printf '%s\\n' "$KUBERNETES_EXEC_INFO" >> told
    echo "Open the browser, $1 $WHO" >&2
    cat "answer-$(wc -l < told)"`;
  writeFileSync(join(dir, 'bin', 'login'), script, { mode: 0o755 });
  const kubeconfig = join(dir, 'config');
  const given = { command: './bin/login', args: ['dear'], env: [{ name: 'WHO', value: 'user' }] };
  writeKubeconfig(inject('cluster'), kubeconfig, {
    exec: { apiVersion, interactiveMode: 'IfAvailable', provideClusterInfo: true, ...given, ...exec },
  });
  const told = () => readFileSync(join(dir, 'told'), 'utf8').trim().split('\n').map(JSON.parse);
  return { kubeconfig, told };
}

const list = (kubeconfig, ...more) =>
  startNigari(['audit', '-n', 'default', '--kubeconfig', kubeconfig, ...more], { cwd: tempDir() }).exited;

test.for([[[]], [['--request-timeout=30s']]])(
  'a credential plugin is run as kubectl runs it, with %j',
  async ([more]) => {
    const { token } = inject('cluster');
    const [ours, theirs] = [withPlugin([{ token }]), withPlugin([{ token }, { token }])];
    const args = ['get', '--raw', '/api', '--kubeconfig', theirs.kubeconfig];
    const kubectl = await start(join(toolBin('kubernetes'), 'kubectl'), args, {}).exited;
    expect(kubectl.code, kubectl.all).toBe(0);

    expect(await list(ours.kubeconfig, ...more)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Open the browser, dear user'),
    });
    expect(ours.told()).toEqual(theirs.told().slice(0, 1));
  },
);

test('a plugin may give a certificate, and is asked again when its token is refused', async () => {
  const cluster = inject('cluster');
  const admin = await kubeconfigFor(cluster, { user: 'admin', groups: ['system:masters'] });
  const { user } = JSON.parse(readFileSync(admin, 'utf8')).users[0];
  const certificate = {
    clientCertificateData: atob(user['client-certificate-data']),
    clientKeyData: atob(user['client-key-data']),
  };
  const { kubeconfig, told } = withPlugin([{ token: 'revoked' }, certificate]);
  expect((await list(kubeconfig)).code).toBe(0);
  expect(told()).toHaveLength(2);
});

test.for([
  [{ command: 'no-such-login', installHint: 'Ask the platform team.' }, 'it was not found. Ask the platform team.'],
  [{ interactiveMode: 'Always' }, 'needs a terminal'],
  [{ apiVersion: 'client.authentication.k8s.io/v1alpha1' }, 'exec.apiVersion'],
  [{}, 'failed with exit code 1'],
])('a plugin that cannot work is named: %j', async ([exec, message]) => {
  expect(await list(withPlugin([], exec).kubeconfig)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
});

test("a kubeconfig's tokenFile is found beside it", async () => {
  const [cluster, dir] = [inject('cluster'), tempDir()];
  writeFileSync(join(dir, 'token'), `${cluster.token}\n`);
  writeKubeconfig(cluster, join(dir, 'config'), { tokenFile: 'token' });
  expect((await list(join(dir, 'config'))).code).toBe(0);
});
