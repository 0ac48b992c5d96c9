// What the chart makes of its values, and of tofu-controller's.
import { describe, expect, inject, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { startNigari } from '../support/cli.ts';
import { template } from '../support/cluster/chart.ts';
import { kubectl } from '../support/cluster/cluster.ts';

const stock = `nigari:${manifest.version}`;
const upstream = (name, tag = 'v0.16.5') => ({ repository: `ghcr.io/flux-iac/${name}`, tag });

async function render(values) {
  const objects = await template({ crds: { install: false }, ...values });
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const [deployment] = all('Deployment');
  const pod = deployment.spec.template.spec;
  const [container] = pod.containers;
  const flag = (name) => container.args.find((arg) => arg.startsWith(`--${name}=`))?.slice(name.length + 3);
  const ignored = deployment.metadata.annotations?.['nigari.dev/ignored-values'].split(', ') ?? [];
  return { objects, all, deployment, pod, container, flag, ignored };
}

describe('images', () => {
  test.for([
    [{ image: { tag: 'v0.16.5' }, runner: { image: { tag: 'v0.16.0-rc.3' } } }, stock, stock, 2],
    [{ image: upstream('tofu-controller', 'latest'), runner: { image: upstream('tf-runner') } }, stock, stock, 4],
    [{ image: { repository: 'own/x', tag: 'v0.15.1@sha256:ab' } }, `own/x:${manifest.version}`, undefined, 1],
    [{ image: { tag: `v${manifest.version}` } }, `nigari:v${manifest.version}`, undefined, 0],
    [{ runner: { image: 'own/tools:1' } }, stock, 'own/tools:1', 0],
    [{ runner: { image: { repository: 'own/nigari-aws', tag: '2' } } }, stock, 'own/nigari-aws:2', 0],
  ])('%j gives %s', async ([values, image, runner = image, ignoredCount]) => {
    const { container, flag, ignored } = await render(values);
    expect([container.image, flag('runner-image'), ignored.length]).toEqual([image, runner, ignoredCount]);
  });
});

test.for([
  [{ image: { repository: 'mirror.example/flux-iac/tofu-controller' } }, "a repository that holds nigari's image"],
  [{ runner: { image: upstream('tf-runner-azure') } }, 'set runner.image'],
  [{ runner: { image: 'ghcr.io/flux-iac/tf-runner:v0.16.5' } }, 'set runner.image'],
  [{ runner: { image: { tag: 'v0.16.5-tf-1.5.7' } } }, 'Set engine to terraform'],
  [{ runner: { podLabels: { a: 'b' } } }, 'spec.runnerPodTemplate'],
  [{ eksSecurityGroupPolicy: { create: true } }, 'Create a SecurityGroupPolicy'],
  [{ serviceAccount: { create: false } }, 'needs serviceAccount.name'],
  [{ ingress: { enabled: true } }, 'needs ingress.hosts'],
  [{ podDisruptionBudget: { enabled: true, minAvailable: 1, maxUnavailable: 0 } }, 'not both'],
  [{ replicas: 3, replicaCount: 2 }, 'Set only one'],
  [{ engine: 'pulumi' }, 'engine'],
])('%j is refused', async ([values, message]) => {
  await expect(render(values)).rejects.toThrow(message);
});

test('a key that is left empty in a values file is accepted', async () => {
  const { deployment } = await render({ podLabels: null, podAnnotations: null, serviceAccountAnnotations: null });
  expect(deployment.spec.template.metadata).toEqual({ labels: deployment.spec.selector.matchLabels });
});

test("each of tofu-controller's values takes effect, or is named as ignored", async () => {
  const unused = [
    'caCertValidityDuration',
    'certRotationCheckFrequency',
    'clusterDomain',
    'kubeAPIBurst',
    'kubeAPIQPS',
  ];
  unused.push('logEncoding', 'quotaRetryDelay', 'quotaRetryEnabled', 'quotaRetryJitterFactor');
  unused.push('usePodSubdomainResolution', 'usePriorityQueue');
  const drop = { action: 'drop', sourceLabels: ['pod'] };
  const { all, deployment, pod, container, flag, ignored } = await render({
    ...Object.fromEntries(unused.map((name) => [name, '1'])),
    fullnameOverride: 'infra',
    deploymentLabels: { team: 'a' },
    logLevel: 'trace',
    serviceAccount: { name: 'robot' },
    podSecurityContext: { fsGroup: 1337 },
    securityContext: { readOnlyRootFilesystem: false },
    volumes: [{ name: 'big', emptyDir: {} }],
    volumeMounts: [{ name: 'big', mountPath: '/tmp/' }],
    awsPackage: { install: true, repository: 'own/aws', tag: 'v1' },
    eksSecurityGroupPolicy: { create: false, ids: [] },
    branchPlanner: { enabled: true, configMap: 'previews' },
    runner: { serviceAccount: { name: 'worker', allowedNamespaces: ['a'] } },
    metrics: {
      enabled: true,
      serviceMonitor: { enabled: true, namespace: 'watch', endpoint: { interval: '1m', relabelings: [drop] } },
    },
  });
  expect(ignored).toEqual(['branchPlanner.enabled', ...unused]);
  expect(deployment.metadata).toMatchObject({ name: 'infra', labels: { team: 'a' } });
  expect([flag('log-level'), flag('branch-planner-config')]).toEqual(['debug', 'previews']);
  expect(pod).toMatchObject({ serviceAccountName: 'robot', securityContext: { fsGroup: 1337, runAsUser: 65532 } });
  expect(container.securityContext).toMatchObject({ readOnlyRootFilesystem: false, allowPrivilegeEscalation: false });
  expect(container.volumeMounts.map(({ name }) => name)).toEqual(['home', 'big']);
  expect(all('ServiceAccount').map(({ metadata }) => metadata.name)).toEqual(['robot', 'worker']);
  const bound = [...all('ClusterRoleBinding'), ...all('RoleBinding')].map(({ subjects }) => subjects[0].name);
  expect(bound).toEqual(['robot', 'robot', 'worker']);
  expect(all('OCIRepository')).toMatchObject([{ spec: { url: 'oci://own/aws', ref: { tag: 'v1' } } }]);
  const [{ metadata, spec }] = all('ServiceMonitor');
  expect([metadata.namespace, spec.endpoints]).toMatchObject([
    'watch',
    [{ port: 'metrics', interval: '1m', honorLabels: true, relabelings: [{ targetLabel: 'job' }, drop] }],
  ]);
  expect(all('Service')[0].metadata.labels).toMatchObject(spec.selector.matchLabels);
});

test('accounts and roles can be left to the operator', async () => {
  const accounts = { serviceAccount: { create: false, name: 'own' }, runner: { serviceAccount: { create: false } } };
  const { objects, pod } = await render({ ...accounts, rbac: { create: false } });
  expect(objects.filter(({ kind }) => /Role|Account/.test(kind))).toEqual([]);
  expect(pod.serviceAccountName).toBe('own');
});

test.for([
  { podSecurityContext: { fsGroup: null, runAsUser: null } },
  { podSecurityContext: { fsGroup: null }, securityContext: { runAsUser: null } },
  { podSecurityContext: null, securityContext: null },
])('%j leaves no fixed user, and stays restricted', async (values) => {
  const { pod, container, flag } = await render(values);
  expect([pod.securityContext, container.securityContext, flag('runner-security-context')]).toEqual([
    { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    '{"runAsUser":null}',
  ]);
});

test("a user in the pod's context is not overridden by the container's default", async () => {
  const { pod, container } = await render({ podSecurityContext: { runAsUser: 1000 } });
  expect([pod.securityContext.runAsUser, container.securityContext.runAsUser]).toEqual([1000, undefined]);
});

test('runner settings, an Ingress and a budget are taken by the API server and the controller', async () => {
  const resources = { limits: { memory: '2Gi' } };
  const { all, pod, container, flag } = await render({
    imagePullSecrets: [{ name: 'a' }],
    image: { pullSecrets: [{ name: 'b' }, { name: 'a' }], pullPolicy: 'Always' },
    engine: 'terraform',
    extraArgs: ['--leader-election-lease-duration=30s'],
    runner: { resources, maxAge: '1h', disruptionBudget: false, podSecurityContext: { runAsUser: 7 } },
    podDisruptionBudget: { enabled: true, minAvailable: '50%' },
    ingress: {
      enabled: true,
      className: 'nginx',
      hosts: ['a.example', { host: 'b.example', paths: [{ path: '/webhooks' }] }],
      tls: [{ hosts: ['a.example'], secretName: 'tls' }],
    },
  });
  expect(pod.imagePullSecrets).toEqual([{ name: 'b' }, { name: 'a' }]);
  expect(JSON.parse(flag('runner-resources'))).toEqual(resources);
  expect(container.args).toEqual(
    expect.arrayContaining([
      '--runner-image-pull-secret=a',
      '--runner-image-pull-secret=b',
      '--runner-image-pull-policy=Always',
      '--runner-max-age=1h',
      '--runner-disruption-budget=false',
      '--runner-pod-security-context={"runAsUser":7}',
      '--runner-security-context={"runAsUser":null}',
      '--engine=terraform',
      '--external-url=https://a.example',
      '--allowed-host=b.example',
      '--leader-election-lease-duration=30s',
    ]),
  );
  // The controller reads all its flags before it looks for the kubeconfig.
  const { stderr } = await startNigari([...container.args, '--kubeconfig=/missing/kubeconfig']).exited;
  expect(stderr).toContain('/missing/kubeconfig');

  const items = [...all('Ingress'), ...all('PodDisruptionBudget')];
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const stored = await kubectl(inject('cluster'), ['apply', '--dry-run=server', '-o', 'json', '-f', '-'], list);
  const backend = { service: { name: 'nigari', port: { name: 'http' } } };
  const rule = (host, path) => ({ host, http: { paths: [{ path, backend }] } });
  expect(JSON.parse(stored).items.map(({ spec }) => spec)).toMatchObject([
    { ingressClassName: 'nginx', rules: [rule('a.example', '/'), rule('b.example', '/webhooks')] },
    { minAvailable: '50%', selector: { matchLabels: { 'app.kubernetes.io/component': 'controller' } } },
  ]);
});
