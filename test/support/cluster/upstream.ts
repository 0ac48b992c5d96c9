// What tofu-controller v0.16.5 leaves in a cluster, and the calls that tfctl makes, written from their source.
import { gunzipSync, gzipSync } from 'node:zlib';
import { kinds } from '../../../src/kubernetes/api/kinds.ts';
import { crds } from '../../../src/kubernetes/install/crds.ts';

const group = 'infra.contrib.fluxcd.io';
const object = (properties, required?) => ({ type: 'object', properties, required });
const all = (schema, names) => Object.fromEntries(names.split(' ').map((name) => [name, schema]));
const list = (items) => ({ type: 'array', items });
const [string, integer, time] = [{ type: 'string' }, { type: 'integer' }, { type: 'string', format: 'date-time' }];

const specFields = `alwaysCleanupRunnerPod approvePlan backendConfig backendConfigsFrom branchPlanner breakTheGlass
  cliConfigSecretRef cloud dependsOn destroy destroyResourcesOnDeletion disableDriftDetection enableInventory enterprise
  fileMappings force healthChecks interval maxRetryInterval parallelism path plan planOnly readInputsFromSecrets
  refreshBeforeApply remediation retryInterval retryStrategy runnerPodTemplate runnerTerminationGracePeriodSeconds
  serviceAccountName sourceRef storeReadablePlan suspend targets tfVarsFiles tfstate upgradeOnInit values vars varsFrom
  webhooks workspace writeOutputsToSecret`.split(/\s+/);

/** A CRD that prunes spec and status, and defaults the spec as tofu-controller's does. */
export function upstreamCrd() {
  const crd = structuredClone(crds({ sources: false })[0]);
  const condition = object(
    { ...all(string, 'type status reason message'), lastTransitionTime: time, observedGeneration: integer },
    ['lastTransitionTime', 'message', 'reason', 'status', 'type'],
  );
  const status = object({
    ...all(string, 'lastAppliedRevision lastAttemptedRevision lastPlannedRevision lastHandledReconcileAt'),
    ...all(time, 'lastAppliedByDriftDetectionAt lastDriftDetectedAt lastPlanAt lastSuccessfulReconcileAt'),
    ...all(integer, 'lastPlannedGeneration observedGeneration reconciliationFailures'),
    availableOutputs: list(string),
    conditions: list(condition),
    inventory: object({ entries: list(object(all(string, 'id n t'), ['id', 'n', 't'])) }, ['entries']),
    lock: object(all(string, 'lastApplied pending')),
    plan: object({
      ...all(string, 'lastApplied pending'),
      ...all({ type: 'boolean' }, 'isDestroyPlan isDriftDetectionPlan'),
    }),
  });
  const defaults = {
    ...all(false, 'destroyResourcesOnDeletion disableDriftDetection force refreshBeforeApply'),
    ...all(true, 'alwaysCleanupRunnerPod upgradeOnInit'),
    parallelism: 0,
    retryStrategy: 'StaticInterval',
    runnerTerminationGracePeriodSeconds: 30,
    serviceAccountName: 'tf-runner',
    storeReadablePlan: 'none',
    workspace: 'default',
  };
  for (const { schema } of crd.spec.versions) {
    const { properties } = schema.openAPIV3Schema;
    properties.status = { ...status, default: { observedGeneration: -1 } };
    properties.spec.properties = Object.fromEntries(specFields.map((name) => [name, properties.spec.properties[name]]));
    for (const [name, value] of Object.entries(defaults)) properties.spec.properties[name].default = value;
  }
  return crd;
}

export const condition = (type, status, reason, message = reason) => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: '2025-01-01T00:00:00Z',
});

export const upstreamId = (commit) => `plan-main-${commit.slice(0, 10)}`;

export const appliedStatus = (commit, revision = `main@sha1:${commit}`) => ({
  ...all(revision, 'lastAppliedRevision lastAttemptedRevision lastPlannedRevision'),
  observedGeneration: 1,
  lastPlanAt: '2025-01-01T00:00:00Z',
  plan: { lastApplied: upstreamId(commit) },
  conditions: [
    condition('Ready', 'True', 'NoDrift'),
    condition('Apply', 'True', 'TerraformAppliedSucceed', 'Applied successfully'),
  ],
});

export const pendingStatus = (commit) => ({
  ...all(`main@sha1:${commit}`, 'lastAttemptedRevision lastPlannedRevision'),
  plan: { pending: upstreamId(commit) },
  conditions: [condition('Ready', 'Unknown', 'TerraformPlannedWithChanges')],
});

const planLabels = (name) => ({ [`${group}/plan-name`]: name, [`${group}/plan-workspace`]: 'default' });

/** With `chunk`, a part of a large plan. Without, the unlabelled form of older releases. */
export const planSecret = ({ metadata: { name, uid } }, savedPlan, chunk?) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: {
    name: `tfplan-default-${name}${chunk ? `-${chunk}` : ''}`,
    labels: chunk && planLabels(name),
    annotations: { encoding: 'gzip', savedPlan, [`${group}/plan-chunk`]: chunk },
    ownerReferences: [{ apiVersion: `${group}/v1alpha2`, kind: 'Terraform', name, uid }],
  },
  data: { tfplan: gzipSync('an old plan').toString('base64') },
});

export const runnerPod = (name, namespace) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: {
    name: `${name}-tf-runner`,
    labels: { 'app.kubernetes.io/created-by': 'tofu-controller', [`${group}/terraform`]: namespace },
  },
  spec: {
    serviceAccountName: 'tf-runner',
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [
      {
        name: 'tf-runner',
        image: 'tf-runner',
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
      },
    ],
  },
});

export function leaderLease(api, holderIdentity, renewed = new Date()) {
  const metadata = { namespace: 'default', name: '1953de50.contrib.fluxcd.io' };
  const spec = { holderIdentity, leaseDurationSeconds: 3600, renewTime: renewed.toISOString().replace('Z', '000Z') };
  return api.apply(kinds.Lease, metadata, { apiVersion: kinds.Lease.apiVersion, kind: 'Lease', metadata, spec });
}

export function tfctl(world) {
  async function reconcile(name) {
    const token = new Date().toISOString();
    await world.patch('Terraform', name, { metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': token } } });
    return token;
  }
  return {
    reconcile,
    suspend: (name) => world.patch('Terraform', name, { spec: { suspend: true } }),
    resume: (name) => world.patch('Terraform', name, { spec: { suspend: null } }),
    /** The first of replan's two calls. The second is `reconcile`. */
    async clearPlan(name) {
      const others = (await world.get(name)).status.conditions.filter(({ type }) => type !== 'Ready');
      const conditions = [condition('Ready', 'False', 'ReplanRequested', 'Replan requested'), ...others];
      const status = { conditions, plan: { pending: null }, lastPlannedRevision: null, lastAttemptedRevision: null };
      await world.patch('Terraform', name, { status }, 'status');
    },
    async forceUnlock(name, lockIdentifier) {
      await world.patch('Terraform', name, { spec: { tfstate: { forceUnlock: 'yes', lockIdentifier } } });
      await reconcile(name);
    },
    async showPlan(name) {
      const { spec, status } = await world.get(name);
      if (!status.plan.pending) return 'There is no plan pending.';
      const human = spec.storeReadablePlan === 'human';
      const selector = Object.entries(planLabels(name)).map((label) => label.join('='));
      const index = ({ metadata }) => Number(metadata.annotations[`${group}/plan-chunk`] ?? 0);
      const found = await world.list(human ? 'ConfigMap' : 'Secret', selector.join());
      const parts = found.sort((a, b) => index(a) - index(b)).map(({ data }) => data.tfplan);
      if (human) return parts.join('');
      return gunzipSync(Buffer.concat(parts.map((part) => Buffer.from(part, 'base64')))).toString();
    },
  };
}
