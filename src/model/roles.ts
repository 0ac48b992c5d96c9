// What each field of a spec does. A field of the schema that has no row here does not compile.

import type { Terraform } from './objects.ts';
import type { TerraformSpec } from './schema/terraform.ts';

interface Role {
  /**
   * Whether it can change what a plan does. If so, its resolved value is part of the fingerprint, and an edit leads to a
   * new plan. A job's inputs can be made only from these fields, and its options only from the others.
   */
  fingerprint: boolean;
  /**
   * What a preview does if its pull request edits the field. `taken`: it plans with the new value. `refused`: it keeps
   * the old value and says so, because the field chooses credentials, Secrets, state or what runs the engine.
   * `irrelevant`: the field has no bearing on a preview.
   */
  pullRequest: 'taken' | 'refused' | 'irrelevant';
}

export const fieldRoles = {
  // The order is that in which a pull request's comment lists refused fields.
  sourceRef: { fingerprint: true, pullRequest: 'refused' },
  path: { fingerprint: true, pullRequest: 'taken' },
  watchPaths: { fingerprint: true, pullRequest: 'taken' },

  // An entry with `valueFrom` is refused.
  vars: { fingerprint: true, pullRequest: 'taken' },
  values: { fingerprint: true, pullRequest: 'taken' },
  tfVarsFiles: { fingerprint: true, pullRequest: 'taken' },
  varsFrom: { fingerprint: true, pullRequest: 'refused' },
  readInputsFromSecrets: { fingerprint: true, pullRequest: 'refused' },
  fileMappings: { fingerprint: true, pullRequest: 'refused' },
  decryption: { fingerprint: true, pullRequest: 'refused' },
  rotating: { fingerprint: true, pullRequest: 'refused' },
  cliConfigSecretRef: { fingerprint: true, pullRequest: 'refused' },
  targets: { fingerprint: true, pullRequest: 'taken' },
  destroy: { fingerprint: true, pullRequest: 'taken' },
  imports: { fingerprint: true, pullRequest: 'taken' },

  backendConfig: { fingerprint: true, pullRequest: 'refused' },
  backendConfigsFrom: { fingerprint: true, pullRequest: 'refused' },
  cloud: { fingerprint: true, pullRequest: 'refused' },
  workspace: { fingerprint: true, pullRequest: 'refused' },
  tfstate: { fingerprint: false, pullRequest: 'irrelevant' },
  enterprise: { fingerprint: false, pullRequest: 'irrelevant' },

  serviceAccountName: { fingerprint: false, pullRequest: 'refused' },
  // Its environment counts, and its image where that supplies the engine.
  runnerPodTemplate: { fingerprint: true, pullRequest: 'refused' },
  // The environments of `plan` and `apply` count.
  phases: { fingerprint: true, pullRequest: 'refused' },
  alwaysCleanupRunnerPod: { fingerprint: false, pullRequest: 'irrelevant' },
  runnerTerminationGracePeriodSeconds: { fingerprint: false, pullRequest: 'irrelevant' },
  breakTheGlass: { fingerprint: false, pullRequest: 'irrelevant' },

  engine: { fingerprint: true, pullRequest: 'refused' },
  engineVersion: { fingerprint: true, pullRequest: 'refused' },
  terragrunt: { fingerprint: true, pullRequest: 'refused' },
  hooks: { fingerprint: true, pullRequest: 'refused' },
  parallelism: { fingerprint: false, pullRequest: 'irrelevant' },
  plan: { fingerprint: false, pullRequest: 'irrelevant' },
  // The versions that `init` chooses go into the plan's ID instead.
  upgradeOnInit: { fingerprint: false, pullRequest: 'irrelevant' },
  timeouts: { fingerprint: false, pullRequest: 'irrelevant' },

  interval: { fingerprint: false, pullRequest: 'irrelevant' },
  approvePlan: { fingerprint: false, pullRequest: 'irrelevant' },
  planOnly: { fingerprint: false, pullRequest: 'irrelevant' },
  suspend: { fingerprint: false, pullRequest: 'irrelevant' },
  force: { fingerprint: false, pullRequest: 'irrelevant' },
  destroyResourcesOnDeletion: { fingerprint: false, pullRequest: 'irrelevant' },
  disableDriftDetection: { fingerprint: false, pullRequest: 'irrelevant' },
  refreshBeforeApply: { fingerprint: false, pullRequest: 'irrelevant' },
  guardrails: { fingerprint: false, pullRequest: 'irrelevant' },
  dependsOn: { fingerprint: false, pullRequest: 'irrelevant' },
  retryInterval: { fingerprint: false, pullRequest: 'irrelevant' },
  retryStrategy: { fingerprint: false, pullRequest: 'irrelevant' },
  maxRetryInterval: { fingerprint: false, pullRequest: 'irrelevant' },
  remediation: { fingerprint: false, pullRequest: 'irrelevant' },

  writeOutputsToSecret: { fingerprint: false, pullRequest: 'irrelevant' },
  storeReadablePlan: { fingerprint: false, pullRequest: 'irrelevant' },
  notifications: { fingerprint: false, pullRequest: 'irrelevant' },
  enableInventory: { fingerprint: false, pullRequest: 'irrelevant' },
  healthChecks: { fingerprint: false, pullRequest: 'irrelevant' },
  webhooks: { fingerprint: false, pullRequest: 'irrelevant' },
  branchPlanner: { fingerprint: false, pullRequest: 'irrelevant' },
} as const satisfies Record<SpecField, Role>;

export type SpecField = keyof TerraformSpec;

type InputField = {
  [Field in SpecField]: (typeof fieldRoles)[Field]['fingerprint'] extends true ? Field : never;
}[SpecField];

/** The fields that are part of the fingerprint. */
export type InputSpec = Pick<TerraformSpec, InputField>;

/** The other fields. */
export type SettingSpec = Omit<TerraformSpec, InputField>;

/** An object as the code that resolves its inputs sees it. */
export type InputObject = Omit<Terraform, 'spec'> & { spec: InputSpec };

export const fieldsByPullRequestRole = (role: Role['pullRequest']): SpecField[] =>
  (Object.keys(fieldRoles) as SpecField[]).filter((field) => fieldRoles[field].pullRequest === role);
