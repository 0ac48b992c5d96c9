import { chartFile, type Manifest, metadata, releaseLabels } from './chart.ts';

/** The chart's defaults, as far as they are used here. */
interface Values {
  image: { repository: string; pullPolicy: string };
  replicas: number;
  logLevel: string;
  runner: { idle: string; creationTimeout: string };
  resources: object;
  podSecurityContext: object;
  securityContext: object;
  terminationGracePeriodSeconds: number;
}

/** With a fixed threshold, glibc gives large freed blocks back to the system. */
export const allocatorEnv = { MALLOC_MMAP_THRESHOLD_: '131072' };

export const controllerLabels = { ...releaseLabels, 'app.kubernetes.io/component': 'controller' };
const scratch = { tmp: '/tmp', home: '/home/runner' };

export const defaultRepository = () => chartFile<Values>('values.yaml').image.repository;

export function controllerWorkload(namespace: string, image: string, sources: string, moreArgs: string[]): Manifest[] {
  const values = chartFile<Values>('values.yaml');
  const pod = {
    serviceAccountName: 'nigari',
    terminationGracePeriodSeconds: values.terminationGracePeriodSeconds,
    securityContext: values.podSecurityContext,
    containers: [container(values, image, sources, moreArgs)],
    volumes: Object.keys(scratch).map((name) => ({ name, emptyDir: {} })),
  };
  return [
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: metadata('nigari-metrics', namespace),
      spec: { selector: { ...controllerLabels }, ports: [{ name: 'metrics', port: 8080, targetPort: 'metrics' }] },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: metadata('nigari', namespace),
      spec: { selector: { ...controllerLabels }, ports: [{ name: 'http', port: 9440, targetPort: 'health' }] },
    },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: metadata('nigari', namespace),
      spec: {
        replicas: values.replicas,
        selector: { matchLabels: { ...controllerLabels } },
        template: { metadata: { labels: { ...controllerLabels } }, spec: pod },
      },
    },
  ];
}

function container(values: Values, image: string, sources: string, moreArgs: string[]) {
  const probe = (path: string) => ({ httpGet: { path, port: 'health' }, timeoutSeconds: 5 });
  return {
    name: 'controller',
    image,
    imagePullPolicy: values.image.pullPolicy,
    args: [
      'controller',
      '--listen=0.0.0.0:9440',
      '--metrics-addr=0.0.0.0:8080',
      `--sources=${sources}`,
      `--log-level=${values.logLevel}`,
      '--runner=pod',
      `--runner-image=${image}`,
      `--runner-idle=${values.runner.idle}`,
      `--runner-creation-timeout=${values.runner.creationTimeout}`,
      ...moreArgs,
    ],
    env: [
      { name: 'RUNTIME_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
      ...Object.entries(allocatorEnv).map(([name, value]) => ({ name, value })),
    ],
    ports: [
      { name: 'health', containerPort: 9440 },
      { name: 'metrics', containerPort: 8080 },
    ],
    livenessProbe: probe('/healthz'),
    readinessProbe: probe('/readyz'),
    resources: values.resources,
    securityContext: values.securityContext,
    volumeMounts: Object.entries(scratch).map(([name, mountPath]) => ({ name, mountPath })),
  };
}

/** Lets the controller fetch artifacts from source-controller. */
export function artifactAccess(namespace: string, fluxNamespace: string): Manifest {
  const controller = {
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    podSelector: { matchLabels: { ...controllerLabels } },
  };
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: metadata('nigari-artifacts', fluxNamespace),
    spec: {
      podSelector: { matchLabels: { app: 'source-controller' } },
      policyTypes: ['Ingress'],
      ingress: [{ from: [controller], ports: [{ port: 9090 }] }],
    },
  };
}
