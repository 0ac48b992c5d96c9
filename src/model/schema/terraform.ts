import * as z from 'zod';
import { duration, flag, manifestFields, namespaceName, objectName, passedOn, stringMap, text } from './common.ts';

const dataKind = z.enum(['Secret', 'ConfigMap']);
const optionalRef = flag('Go on without it if it does not exist.');
const keyRef = z.strictObject({ name: objectName, key: z.string().min(1), optional: optionalRef });
const wholeRef = z.strictObject({ name: objectName, optional: optionalRef });

const valueFrom = z
  .strictObject({
    secretKeyRef: keyRef.optional(),
    configMapKeyRef: keyRef.optional(),
    fieldRef: z.strictObject({ apiVersion: z.string().optional(), fieldPath: z.string() }).optional(),
    resourceFieldRef: passedOn.optional(),
  })
  .describe('Where to read the value.');

const runnerPodTemplate = z.strictObject({
  metadata: z
    .strictObject({ labels: stringMap('Labels of the pod.'), annotations: stringMap('Annotations of the pod.') })
    .optional(),
  spec: z
    .strictObject({
      image: text('The runner image.'),
      env: z
        .array(
          z.strictObject({
            name: z.string().regex(/^[^=\s]+$/, 'must not be empty or hold "=" or a space'),
            value: z.string().optional(),
            valueFrom: valueFrom.optional(),
          }),
        )
        .describe('Environment variables for the engine.')
        .optional(),
      envFrom: z
        .array(
          z.strictObject({
            prefix: z.string().optional(),
            secretRef: wholeRef.optional(),
            configMapRef: wholeRef.optional(),
          }),
        )
        .describe('Secrets and ConfigMaps whose keys all become environment variables. `env` wins over these.')
        .optional(),
      nodeSelector: stringMap('Labels that the node must have.'),
      affinity: passedOn.optional(),
      tolerations: z.array(passedOn).optional(),
      volumeMounts: z.array(passedOn).optional(),
      volumes: z.array(passedOn).optional(),
      initContainers: z.array(passedOn).optional(),
      hostAliases: z.array(passedOn).optional(),
      priorityClassName: z.string().optional(),
      securityContext: passedOn.describe("Replaces the runner container's security context.").optional(),
      resources: passedOn.optional(),
    })
    .optional(),
});

const source = {
  sourceRef: z
    .strictObject({
      apiVersion: z.string().optional(),
      kind: z.enum(['GitRepository', 'OCIRepository', 'Bucket']),
      name: objectName,
      namespace: namespaceName.optional(),
    })
    .describe('The source that holds the module.')
    .optional(),
  path: text("The module's folder in the source. Without a sourceRef, it is relative to the manifest."),
  watchPaths: z
    .array(z.string().min(1))
    .describe('More files and folders that count as inputs, written like `path`. A pattern counts its whole folder.')
    .optional(),
};

const flow = {
  interval: duration('Time between drift checks. Default: 10m.'),
  approvePlan: text('A plan ID to apply that plan, `auto` to apply every plan, `disable` to only report. Empty waits.'),
  planOnly: flag('Plan, and never apply.'),
  suspend: flag('Start no new work.'),
  force: flag('Plan at every interval and apply without approval. planOnly and `approvePlan: disable` still hold.'),
  destroy: flag('Plan to destroy everything. The plan needs approval like any other.'),
  destroyResourcesOnDeletion: flag('Destroy the resources when the object is deleted from a cluster.'),
  disableDriftDetection: flag('Plan only when an input changes, or on replan.'),
  refreshBeforeApply: flag('Refresh state before applying.'),
  dependsOn: z
    .array(z.strictObject({ name: objectName, namespace: namespaceName.optional() }))
    .describe('Terraform objects that must be ready first.')
    .optional(),
};

const retry = {
  retryInterval: duration('Time before a failure is tried again. Default: 15s.'),
  retryStrategy: z
    .enum(['StaticInterval', 'ExponentialBackoff'])
    .describe('ExponentialBackoff doubles the wait after each failure.')
    .optional(),
  maxRetryInterval: duration('The longest wait under ExponentialBackoff. Default: 24h.'),
  remediation: z
    .strictObject({ retries: z.int().describe('Stop after this many failures in a row. Negative: never.').optional() })
    .optional(),
};

const inputs = {
  vars: z
    .array(z.strictObject({ name: z.string().min(1), value: z.unknown().optional(), valueFrom: valueFrom.optional() }))
    .describe('Input variables.')
    .optional(),
  varsFrom: z
    .array(
      z.strictObject({
        kind: dataKind,
        name: objectName,
        varsKeys: z.array(z.string().min(1)).describe('`key` or `key:variable`. Default: all keys.').optional(),
        optional: optionalRef,
      }),
    )
    .describe('Secrets and ConfigMaps whose keys become variables. These win over vars, and later ones over earlier.')
    .optional(),
  values: z.unknown().describe('A template that reaches the module as the variable `values`.').optional(),
  readInputsFromSecrets: z.array(z.strictObject({ name: objectName, as: z.string() })).optional(),
  tfVarsFiles: z.array(z.string()).describe('Variable files in the source.').optional(),
  fileMappings: z
    .array(
      z.strictObject({
        secretRef: z.strictObject({ name: objectName, key: z.string().optional() }),
        location: z.enum(['home', 'workspace']),
        path: z.string(),
      }),
    )
    .optional(),
};

const engine = {
  engine: z.enum(['tofu', 'opentofu', 'terraform']).describe('The engine to run. Default: OpenTofu.').optional(),
  engineVersion: z
    .string()
    .regex(/^v?\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$/, 'must be a full version such as 1.9.1')
    .describe(
      'The version of the engine, installed on demand. It wins over a `.opentofu-version` or `.terraform-version` file.',
    )
    .optional(),
  workspace: z
    .string()
    .regex(
      /^([A-Za-z0-9_][A-Za-z0-9._-]*)?$/,
      'must be letters, digits, "_", "-" and ".", and not start with "-" or "."',
    )
    .describe('The workspace, made if it does not exist. Default: default.')
    .optional(),
  targets: z.array(z.string()).describe('Limit plans to these addresses.').optional(),
  parallelism: z.int().min(0).describe("The engine's number of concurrent operations.").optional(),
  plan: z.strictObject({ lock: flag('Lock state while planning.') }).optional(),
  upgradeOnInit: flag('Upgrade modules and providers on init.'),
  cliConfigSecretRef: z.strictObject({ name: objectName.optional(), namespace: namespaceName.optional() }).optional(),
};

const state = {
  backendConfig: z
    .strictObject({
      disable: flag("Write no backend: the module's own is used."),
      secretSuffix: text("The suffix of the kubernetes backend's Secret. Default: the object's name."),
      inClusterConfig: flag("Reach the API server with the pod's service account."),
      customConfiguration: text('HCL for the inside of a `terraform { }` block.'),
      configPath: text('A kubeconfig file for the kubernetes backend.'),
      labels: stringMap('Labels of the state Secret.'),
    })
    .describe('Where state is kept.')
    .optional(),
  backendConfigsFrom: z
    .array(
      z.strictObject({ kind: dataKind, name: objectName, keys: z.array(z.string()).optional(), optional: optionalRef }),
    )
    .optional(),
  cloud: z
    .strictObject({
      organization: z.string(),
      workspaces: z.strictObject({ name: z.string().optional(), tags: z.array(z.string()).optional() }),
      hostname: z.string().optional(),
      token: z.string().optional(),
    })
    .optional(),
  tfstate: z
    .strictObject({
      forceUnlock: z.enum(['yes', 'no', 'auto']).optional(),
      lockIdentifier: z.string().optional(),
      lockTimeout: duration('How long to wait for the state lock.'),
    })
    .optional(),
  enterprise: z.unknown().optional(),
};

const results = {
  writeOutputsToSecret: z
    .strictObject({
      name: objectName,
      labels: stringMap('Labels of the Secret.'),
      annotations: stringMap('Annotations of the Secret.'),
      outputs: z.array(z.string().min(1)).describe('`output` or `output:key`. Default: all outputs.').optional(),
    })
    .describe("A Secret to keep equal to the module's outputs.")
    .optional(),
  storeReadablePlan: z
    .enum(['none', 'json', 'human'])
    .describe('On a cluster, also store the plan where tfctl reads it. `nigari show plan` always works.')
    .optional(),
  enableInventory: flag('List the managed resources in status.'),
  healthChecks: z
    .array(
      z.strictObject({
        name: z.string(),
        type: z.enum(['tcp', 'http']),
        url: z.string().optional(),
        address: z.string().optional(),
        timeout: duration('How long the check may take.'),
      }),
    )
    .optional(),
  webhooks: z
    .array(
      z.strictObject({
        stage: z.enum(['post-planning']).optional(),
        enabled: z.boolean().optional(),
        url: z.string(),
        payloadType: z.string().optional(),
        errorMessageTemplate: z.string().optional(),
        testExpression: z.string().optional(),
      }),
    )
    .optional(),
};

const runner = {
  serviceAccountName: objectName.describe("The runner pod's service account. Default: tf-runner.").optional(),
  runnerPodTemplate: runnerPodTemplate.describe('Settings of the runner.').optional(),
  alwaysCleanupRunnerPod: flag('Delete a runner pod that failed. Turn it off to inspect one. Default: true.'),
  runnerTerminationGracePeriodSeconds: z
    .int()
    .min(0)
    .describe('Time that a runner gets to stop. Default: 30.')
    .optional(),
  breakTheGlass: flag('Allow a shell in the runner.'),
  branchPlanner: z.strictObject({ enablePathScope: z.boolean().optional() }).optional(),
};

export const terraformSpec = z.strictObject({
  ...source,
  ...flow,
  ...retry,
  ...inputs,
  ...engine,
  ...state,
  ...results,
  ...runner,
});

export const terraformManifest = z.strictObject({ ...manifestFields, spec: terraformSpec });

export type TerraformSpec = z.infer<typeof terraformSpec>;
export type ValueFrom = z.infer<typeof valueFrom>;
