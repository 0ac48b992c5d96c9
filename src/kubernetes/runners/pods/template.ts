import type { Job } from '../../../model/job.ts';
import type { Terraform } from '../../../model/objects.ts';
import { phaseOfJob } from '../../../model/phases.ts';
import type { ValueFrom } from '../../../model/schema/spec/references.ts';
import type { Environment } from '../../../model/schema/spec/runner.ts';
import type { ServiceAccount } from './accounts.ts';
import { providerVolume } from './provider-cache.ts';

/** The operator's settings for all runner pods. What an object's template sets takes their place. */
export interface PodDefaults {
  image: string;
  imagePullPolicy?: string;
  imagePullSecrets?: string[];
  resources?: object;
  /** Laid over the restricted one. A null takes a field out. */
  securityContext?: object;
  podSecurityContext?: object;
  /** The spec of the claim on which a namespace's pods keep providers. Without it, each pod keeps its own. */
  providerCache?: object;
}

const restricted = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  readOnlyRootFilesystem: true,
  runAsNonRoot: true,
  runAsUser: 65532,
  seccompProfile: { type: 'RuntimeDefault' },
};

type Variable = NonNullable<Environment['env']>[number];

const proxyVariables = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'];

/** The controller has checked that these exist. A destroy must be able to start after they are gone. */
const forgiving = <Ref extends object>(ref: Ref | undefined) => ref && { ...ref, optional: true };
const forgivingFrom = (from: ValueFrom | undefined) =>
  from && { ...from, secretKeyRef: forgiving(from.secretKeyRef), configMapKeyRef: forgiving(from.configMapKeyRef) };

export const imageOf = ({ spec }: Terraform, defaultImage: string): string =>
  spec.runnerPodTemplate?.spec?.image || defaultImage;

/** In a pod `env` wins over `envFrom`, so a shared variable is left out if the phase's `envFrom` has it. */
function environmentFor(shared: Environment, phase: Environment, phaseEnv: Record<string, string> = {}) {
  const own = phase.env ?? [];
  const isReplaced = (name: string) => Object.hasOwn(phaseEnv, name) && !own.some((entry) => entry.name === name);
  return {
    env: [...(shared.env ?? []).filter(({ name }) => !isReplaced(name)), ...own],
    envFrom: phase.envFrom ? [...(shared.envFrom ?? []), ...phase.envFrom] : shared.envFrom,
  };
}

/** A runner pod, but for its name and identity. Objects with equal templates in one namespace can share a runner. */
export function podTemplate(object: Terraform, job: Job, defaults: PodDefaults, controllerEnv: NodeJS.ProcessEnv) {
  const { spec, namespace } = object;
  const { metadata, spec: given = {} } = spec.runnerPodTemplate ?? {};
  const {
    image,
    env: _env,
    envFrom: _envFrom,
    volumes = [],
    volumeMounts = [],
    securityContext,
    resources,
    initContainers,
    ...placement
  } = given;
  const phase = spec.phases?.[phaseOfJob(job)] ?? {};
  const { env, envFrom } = environmentFor(given, phase, job.inputs.phaseEnv);
  const field = (name: string, fieldPath: string) => ({ name, valueFrom: { fieldRef: { fieldPath } } });
  const builtIn = [
    field('POD_NAME', 'metadata.name'),
    field('POD_NAMESPACE', 'metadata.namespace'),
    ...proxyVariables.flatMap((name) => (controllerEnv[name] ? [{ name, value: controllerEnv[name] }] : [])),
  ];
  const defaultContext = Object.fromEntries(
    Object.entries({ ...restricted, ...defaults.securityContext }).filter(([, value]) => value !== null),
  );
  const scratch = [
    { name: 'temp', mountPath: '/tmp' },
    { name: 'home', mountPath: '/home/runner' },
  ].filter(({ mountPath }) => !volumeMounts.some((mount) => mount.mountPath === mountPath));
  const cache = defaults.providerCache ? [providerVolume(phaseOfJob(job), spec)] : [];
  // A new volume belongs to root. Where the cluster chooses the user, it chooses the group too.
  const cacheOwner =
    cache.length && defaultContext.runAsUser
      ? { fsGroup: restricted.runAsUser, fsGroupChangePolicy: 'OnRootMismatch' }
      : undefined;

  return {
    metadata: {
      labels: {
        'app.kubernetes.io/name': 'tf-runner',
        'app.kubernetes.io/created-by': 'nigari',
        ...metadata?.labels,
        'infra.contrib.fluxcd.io/terraform': namespace,
      },
      annotations: metadata?.annotations,
    },
    spec: {
      ...placement,
      serviceAccountName: phase.serviceAccountName || spec.serviceAccountName || 'tf-runner',
      securityContext: cacheOwner ? { ...cacheOwner, ...defaults.podSecurityContext } : defaults.podSecurityContext,
      restartPolicy: 'Never',
      enableServiceLinks: false,
      terminationGracePeriodSeconds: spec.runnerTerminationGracePeriodSeconds ?? 30,
      initContainers: initContainers?.map((container) => ({ securityContext: defaultContext, ...container })),
      containers: [
        {
          name: 'tf-runner',
          image: imageOf(object, defaults.image),
          imagePullPolicy: defaults.imagePullPolicy ?? 'IfNotPresent',
          args: ['runner'],
          env: [
            ...builtIn.filter(({ name }) => !env.some((entry) => entry.name === name)),
            ...env.map((entry) => ({ ...entry, valueFrom: forgivingFrom(entry.valueFrom) })),
          ] as Variable[],
          envFrom: envFrom?.map((from) => ({
            ...from,
            secretRef: forgiving(from.secretRef),
            configMapRef: forgiving(from.configMapRef),
          })),
          securityContext: securityContext ?? defaultContext,
          resources: resources ?? defaults.resources,
          volumeMounts: [...scratch, ...cache.map(({ mount }) => mount), ...volumeMounts],
          terminationMessagePolicy: 'FallbackToLogsOnError',
        },
      ],
      volumes: [
        ...scratch
          .filter(({ name }) => !volumes.some((volume) => volume.name === name))
          .map(({ name }) => ({ name, emptyDir: {} })),
        ...cache.map(({ volume }) => volume),
        ...volumes,
      ],
    },
  };
}

export type PodTemplate = ReturnType<typeof podTemplate>;

/** The variables that an init container hands over in a file. The controller never sees their values. */
export const readFromFiles = ({ spec }: PodTemplate): string[] =>
  spec.containers.flatMap(({ env }) => env.filter(({ valueFrom }) => valueFrom?.fileKeyRef).map(({ name }) => name));

/** Kubernetes gives a pod its account's pull secrets only if it names none itself, so they are added here. */
export function pullSecrets({ imagePullSecrets = [] }: PodDefaults, account: ServiceAccount | undefined) {
  if (!imagePullSecrets.length) return undefined;
  const ofAccount = (account?.imagePullSecrets ?? []).flatMap(({ name }) => name ?? []);
  return [...new Set([...ofAccount, ...imagePullSecrets])].map((name) => ({ name }));
}
