// When a warm pod is replaced, and who may evict it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { kinds } from '../../src/kubernetes/api/kinds.ts';
import { encode } from '../../src/kubernetes/runners/job-secret.ts';
import { refuseSecrets } from '../support/cluster/admission.ts';
import { chartDir } from '../support/cluster/clients.ts';
import { kubeconfigFor } from '../support/cluster/cluster.ts';
import { kubernetesWorld, roleBinding } from '../support/worlds/kubernetes.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const auto = { approvePlan: 'auto' };
const safeToEvict = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
const doNotDisrupt = 'karpenter.sh/do-not-disrupt';

const livePods = async (world) => (await world.list('Pod')).filter(({ metadata }) => !metadata.deletionTimestamp);
const podNames = async (world) => (await livePods(world)).map(({ metadata }) => metadata.name);

const evict = ({ api, namespace }, name) =>
  api.send('POST', `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, {
    body: { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name } },
  });

test("a pod is replaced when its account changes and after a failed job, and has the operator's defaults", async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting(), 'broken/main.tf': 'output "a" { value = file("absent") }' });
  await world.declare(terraform('app', auto));
  const resources = { requests: { cpu: '100m' } };
  await world.up(
    '--runner-image-pull-secret=shared',
    '--runner-image-pull-policy=Always',
    `--runner-resources=${JSON.stringify(resources)}`,
    '--runner-security-context={"runAsUser":null}',
    '--runner-pod-security-context={"fsGroup":1000}',
  );
  await world.applied('app');
  const [first] = await livePods(world);
  await world.reconcile('app');
  expect(await podNames(world)).toEqual([first.metadata.name]);
  expect(first.spec).toMatchObject({
    imagePullSecrets: [{ name: 'shared' }],
    securityContext: { fsGroup: 1000 },
    containers: [{ imagePullPolicy: 'Always', resources, securityContext: { runAsNonRoot: true } }],
  });
  expect(first.spec.containers[0].securityContext.runAsUser).toBeUndefined();

  await world.patch('ServiceAccount', 'tf-runner', {
    metadata: { annotations: { 'eks.amazonaws.com/role-arn': 'new' } },
    imagePullSecrets: [{ name: 'own' }],
  });
  await world.reconcile('app');
  await expect
    .poll(async () => (await livePods(world)).map(({ spec }) => spec.imagePullSecrets))
    .toEqual([[{ name: 'own' }, { name: 'shared' }]]);

  await world.declare(terraform('broken', { retryInterval: '1h' }));
  await world.until('broken', 'TFExecPlanFailed');
  await expect.poll(() => podNames(world)).toEqual([]);

  await world.declare(terraform('broken', { retryInterval: '1h', alwaysCleanupRunnerPod: false }));
  await world.until('broken', 'TFExecPlanFailed', ({ status }) => status.reconciliationFailures === 2);
  const [kept] = await podNames(world);
  await world.reconcile('broken');
  expect(await podNames(world)).toContain(kept);
  expect(world.node.logs(kept).match(/Starting the plan/g)).toHaveLength(1);
});

test('a pod past its maximum age finishes its job, and takes no other', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
  await world.declare(terraform('app', auto));
  const [planning, applying] = [world.probes.close('before-plan'), world.probes.close('inside')];
  await world.up('--runner-max-age=1ms');
  await planning.reached();
  const [planner] = await podNames(world);
  planning.open();
  await applying.reached();
  await expect.poll(() => podNames(world)).toEqual([expect.not.stringMatching(planner)]);
  applying.open();
  expect((await world.applied('app')).status.reconciliationFailures).toBeUndefined();
  await expect.poll(() => podNames(world)).toEqual([]);
});

test('a pod that has the only copy of state is neither retired nor evicted until it has saved that', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')) });
  await world.declare(terraform('app', { ...auto, retryInterval: '1h' }));
  const applying = world.probes.close('inside');
  await world.up('--runner-max-age=1ms');
  await applying.reached();
  const allow = await refuseSecrets(world, 'tfstate');
  applying.open();
  await expect.poll(async () => (await world.get('app')).status.reconciliationFailures).toBe(1);
  await allow();
  const [pod] = await podNames(world);
  await expect(evict(world, pod)).rejects.toMatchObject({ status: 429 });
  await world.reconcile('app');
  expect([(await world.state('app')).resources.length, world.probes.effects()]).toEqual([1, ['created']]);
  await expect.poll(() => podNames(world)).not.toContain(pod);
});

test('a warm pod that dies before it takes its job, or never takes it, costs no attempt', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  const app = (subject) => terraform('app', { vars: vars({ subject }), remediation: { retries: 0 } });
  await world.declare(app('a'));
  await world.up('--runner-creation-timeout=10s');
  const id = await world.pending('app');
  const queuedOn = async (pod) =>
    (await world.list('Secret', `nigari.dev/runner=${pod}`)).find(
      ({ metadata }) => metadata.annotations['nigari.dev/phase'] === 'queued',
    );

  const [dying] = await podNames(world);
  await world.node.freeze(dying);
  await world.declare(app('b'));
  await expect.poll(() => queuedOn(dying)).toBeDefined();
  await world.node.fail(dying, 'OOMKilled');
  const next = await world.pending('app', { not: [id] });

  const [silent] = await podNames(world);
  await world.node.freeze(silent);
  await world.approve('app', next);
  await world.applied('app', next);
  expect(await podNames(world)).toEqual([expect.not.stringMatching(silent)]);
  const { ledger } = (await world.read('TerraformRun', 'app.latest')).status;
  expect([ledger.jobs, world.probes.calls('plan'), world.probes.calls('apply')]).toEqual([3, 2, 1]);
  expect((await world.history('app')).map(({ result }) => result)).toEqual(['applied', 'superseded']);

  const [last] = await podNames(world);
  await world.node.freeze(last);
  await world.declare(app('c'));
  await expect.poll(() => queuedOn(last)).toBeDefined();
  await world.patch('Secret', (await queuedOn(last)).metadata.name, { data: { job: encode({ id: 'another' }) } });
  await world.node.fail(last, 'Error');
  await expect
    .poll(async () => (await world.history('app')).map(({ error }) => JSON.stringify(error)).join())
    .toContain('altered');
});

test('a drain waits for an apply, which outlives the controller and the other objects of its pod', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting(world.probes.effect('created')), 'other/main.tf': greeting() });
  await world.declare(terraform('other', auto));
  const controller = await world.up();
  await world.applied('other');
  const [pod] = await podNames(world);
  const annotations = async () => (await world.read('Pod', pod)).metadata.annotations;
  await expect.poll(annotations).toMatchObject({ [safeToEvict]: 'true' });
  expect([(await annotations())[doNotDisrupt], await world.list('PodDisruptionBudget')]).toEqual([undefined, []]);

  const applying = world.probes.close('inside');
  await world.declare(terraform('app', auto));
  await applying.reached();
  expect(await annotations()).toMatchObject({ [safeToEvict]: 'false', [doNotDisrupt]: 'true' });
  await world.kubectl('delete', 'tf', 'other', '--cascade=foreground');
  await controller.signal('SIGKILL');
  await expect
    .poll(async () => (await world.read('PodDisruptionBudget', pod)).status)
    .toMatchObject({ observedGeneration: 1, currentHealthy: 1, disruptionsAllowed: 0 });
  await expect(evict(world, pod)).rejects.toMatchObject({ status: 429 });

  const { nodeName } = (await world.read('Pod', pod)).spec;
  const node = { apiVersion: 'v1', kind: 'Node', plural: 'nodes' };
  await world.api.create(node, { metadata: { name: nodeName } });
  onTestFinished(() => world.api.remove(node, { name: nodeName }));
  // Other tests' pods are on the same node.
  const drain = (...flags) =>
    world.kubectl('drain', nodeName, `--pod-selector=nigari.dev/runner=${pod}`, '--delete-emptydir-data', ...flags);
  await expect(drain('--timeout=1s')).rejects.toThrow(/disruption budget/);

  applying.open();
  await world.up();
  await world.applied('app');
  await expect.poll(() => world.list('PodDisruptionBudget')).toEqual([]);
  await drain();
  expect([await podNames(world), world.probes.effects()]).toEqual([[], ['created']]);
});

test('an apply does not begin on a pod that cannot be protected', async () => {
  const world = await kubernetesWorld();
  await world.commit({ 'app/main.tf': greeting() });
  const hard = { 'count/poddisruptionbudgets.policy': '0' };
  await world.declare({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'none' }, spec: { hard } });
  await expect.poll(async () => (await world.read('ResourceQuota', 'none')).status?.used).toBeDefined();
  await world.declare(terraform('app', { ...auto, retryInterval: '1h' }));
  const controller = await world.up();
  expect(readyOf(await world.until('app', 'RunnerUnavailable')).message).toMatch(
    /cannot be protected from eviction: .*quota.*\n.*--runner-disruption-budget=false/,
  );
  expect(world.probes.calls('apply')).toBe(0);
  await controller.signal('SIGTERM');
  await world.up('--runner-disruption-budget=false');
  await world.reconcile('app');
  await world.applied('app');
  expect(await world.api.list(kinds.PodDisruptionBudget, world.namespace)).toEqual([]);
});

test('a controller that lacks a right says which', async () => {
  const world = await kubernetesWorld();
  const { api, namespace } = world;
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app', { ...auto, retryInterval: '1h' }));
  const { controller: common, home } = parse(readFileSync(join(chartDir, 'files/rules.yaml'), 'utf8'));
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', plural: 'roles' };
  const grant = (verbsOn) => {
    const more = Object.entries(verbsOn).map(([name, verbs]) => ({ apiGroups: [''], resources: [name], verbs }));
    const rules = [...common, ...home, ...more];
    const metadata = { namespace, name: 'own' };
    return api.apply(role, metadata, { apiVersion: role.apiVersion, kind: 'Role', metadata, rules });
  };
  const pods = ['get', 'list', 'watch', 'create', 'delete'];
  await grant({ pods });
  const binding = roleBinding('own', { kind: 'User', name: namespace });
  await world.declare({ ...binding, roleRef: { ...binding.roleRef, kind: 'Role' } });
  world.env.RUNTIME_NAMESPACE = namespace;
  const kubeconfig = await kubeconfigFor(world.cluster, { user: namespace });
  const { output } = world.start('controller', '--kubeconfig', kubeconfig, '--sources', 'native');
  await expect.poll(() => output.all).toMatch(/cannot list resource ."serviceaccounts.*rules\.yaml/);
  const refusal = async () => {
    const { reason, message } = readyOf(await world.get('app')) ?? {};
    return `${reason}: ${message}`;
  };

  await grant({ pods, serviceaccounts: ['list', 'watch'] });
  await expect.poll(refusal).toMatch(/^RunnerUnavailable: .*cannot get resource "serviceaccounts".*rules\.yaml/s);

  await grant({ pods, serviceaccounts: ['get', 'list', 'watch'] });
  await world.reconcile('app');
  await expect.poll(refusal).toMatch(/^RunnerUnavailable: .*cannot patch resource "pods".*rules\.yaml/s);
  expect(await refusal()).not.toContain('--runner-disruption-budget');
  expect(world.probes.calls('apply')).toBe(0);
});
