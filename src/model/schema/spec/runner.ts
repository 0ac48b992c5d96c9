// The runner and its pod.
import * as z from 'zod';
import { flag, objectName, passedOn, stringMap, text } from '../common.ts';
import { valueFrom, wholeRef } from './references.ts';

const environment = {
  env: z
    .array(
      z.strictObject({
        name: z
          .string()
          .regex(/^[^=\s]+$/, 'must not be empty or hold "=" or a space')
          .describe("The variable's name."),
        value: text('Its value.'),
        valueFrom: valueFrom.optional(),
      }),
    )
    .describe('Environment variables for the engine.')
    .optional(),
  envFrom: z
    .array(
      z.strictObject({
        prefix: text('Put before each key.'),
        secretRef: wholeRef.describe('A Secret to read.').optional(),
        configMapRef: wholeRef.describe('A ConfigMap to read.').optional(),
      }),
    )
    .describe('Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.')
    .optional(),
};

const phase = z.strictObject({
  serviceAccountName: objectName.describe('Takes the place of `spec.serviceAccountName`.').optional(),
  ...environment,
});

export type Environment = Pick<z.infer<typeof phase>, 'env' | 'envFrom'>;

const phases = z.strictObject({
  preview: phase.describe('For plans of pull requests.').optional(),
  plan: phase.describe('For plans and drift checks.').optional(),
  apply: phase.describe('For approved applies, and for the commands that write state.').optional(),
});

const runnerPodTemplate = z.strictObject({
  metadata: z
    .strictObject({ labels: stringMap('Labels of the pod.'), annotations: stringMap('Annotations of the pod.') })
    .describe('Metadata of the runner pod.')
    .optional(),
  spec: z
    .strictObject({
      image: text('The runner image.'),
      ...environment,
      nodeSelector: stringMap('Labels that the node must have.'),
      affinity: passedOn.describe("The pod's affinity rules.").optional(),
      topologySpreadConstraints: z
        .array(passedOn)
        .describe('How runner pods are spread over zones or nodes.')
        .optional(),
      tolerations: z.array(passedOn).describe('The taints that the pod tolerates.').optional(),
      volumeMounts: z.array(passedOn).describe('More mounts for the runner container.').optional(),
      volumes: z.array(passedOn).describe('More volumes for the pod.').optional(),
      initContainers: z.array(passedOn).describe('Containers that run before the runner starts.').optional(),
      hostAliases: z.array(passedOn).describe("Entries for the pod's hosts file.").optional(),
      priorityClassName: text("The pod's priority class."),
      securityContext: passedOn.describe("Replaces the runner container's security context.").optional(),
      resources: passedOn.describe("The runner container's requests and limits.").optional(),
    })
    .describe("Parts of the runner pod's spec. Outside a cluster only `env` and `envFrom` have a meaning.")
    .optional(),
});

export const runner = {
  serviceAccountName: objectName.describe("The runner pod's service account. Default: tf-runner.").optional(),
  runnerPodTemplate: runnerPodTemplate.describe('Settings of the runner.').optional(),
  phases: phases
    .describe("Credentials for one kind of job only. Their variables are added to `runnerPodTemplate`'s, and win.")
    .optional(),
  alwaysCleanupRunnerPod: flag(
    'Delete a runner pod that failed, or whose job did. Turn it off to inspect one. Default: true.',
  ),
  runnerTerminationGracePeriodSeconds: z
    .int()
    .min(0)
    .describe('Time that a runner gets to stop. Default: 30.')
    .optional(),
  breakTheGlass: flag(
    'Pause every plan for up to an hour, until somebody has entered and left its folder with `nigari break-glass`. It needs --allow-break-the-glass, which alone is enough for that command.',
  ),
};
