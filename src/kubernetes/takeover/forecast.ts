// What a change of controller will do to one object.

import { isUpstreamPreview } from '../../model/objects.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { referencesOf, workspaceOf } from '../../model/spec.ts';
import { neverApplies } from '../../plan/approval/approval.ts';
import { isNew } from '../../plan/approval/hold.ts';
import { samePlan } from '../../plan/plan-id.ts';
import { type TerraformResource, toTerraform } from '../objects/resource.ts';
import { problemIn } from '../objects/terraforms.ts';
import type { Pod } from '../runners/pod-health.ts';
import { type EngineFacts, engineSummary, engineWarnings } from './engine-forecast.ts';
import { hasEnded, waitForPod, wasAtWork } from './runner-pods.ts';
import { hasApplied, hasPlanned } from './seed.ts';

export interface Forecast {
  namespace: string;
  name: string;
  action: string;
  summary: string;
  /** What was found out about its engine. */
  engine?: string;
  blockers: string[];
  warnings: string[];
}

export interface Surroundings {
  ledger: Ledger;
  pod?: Pod;
  engine?: EngineFacts;
  hasSecret(name: string): boolean;
}

const said = (...lines: (string | false | undefined)[]) => lines.flatMap((line) => line || []);

const summaries = {
  preview: 'A Branch Planner preview. It is only planned, and deleting it destroys nothing.',
  destroy: 'It is being deleted. A destroy is planned, and waits for approval.',
  release: 'It is being deleted. It is let go, and its resources and state stay.',
  suspended: 'It stays suspended, and is planned when it is resumed.',
  'plan-only': 'It is planned, and never applied.',
  'auto-apply': 'It is planned, and any changes are applied at once.',
  plan: 'It is planned, and any changes wait for approval.',
};

const firstPlanHold =
  'But if its first plan destroys or replaces what state holds, that plan waits for approval by ID.';

const isAutomatic = (spec: TerraformSpec) =>
  !neverApplies(spec) && (spec.approvePlan === 'auto' || Boolean(spec.force));

function summaryFor(action: keyof typeof summaries, spec: TerraformSpec, ledger: Ledger): string {
  if (!isAutomatic(spec)) return summaries[action];
  if (action === 'destroy') return 'It is being deleted. Its resources are destroyed at once, without approval.';
  const mayBeHeld = (action === 'auto-apply' || action === 'suspended') && isNew(ledger) && !spec.destroy;
  return mayBeHeld ? `${summaries[action]} ${firstPlanHold}` : summaries[action];
}

function actionFor(resource: TerraformResource): keyof typeof summaries {
  const { spec } = toTerraform(resource);
  if (resource.metadata.deletionTimestamp)
    return spec.destroyResourcesOnDeletion && hasApplied(resource.status) ? 'destroy' : 'release';
  if (isUpstreamPreview(resource.metadata)) return 'preview';
  if (spec.suspend) return 'suspended';
  if (neverApplies(spec)) return 'plan-only';
  return isAutomatic(spec) ? 'auto-apply' : 'plan';
}

/** The Secret that holds the state, where the spec says that it is one. */
export function stateSecret({ metadata, spec }: TerraformResource): string | undefined {
  const { disable, customConfiguration, secretSuffix, configPath } = spec.backendConfig ?? {};
  if (disable || customConfiguration || configPath || spec.cloud) return undefined;
  return `tfstate-${workspaceOf(spec)}-${secretSuffix || metadata.name}`;
}

export function forecast(resource: TerraformResource, { ledger, pod, hasSecret, engine = {} }: Surroundings): Forecast {
  const { metadata, status } = resource;
  const object = toTerraform(resource);
  const { namespace, name, spec } = object;
  const action = actionFor(resource);
  const state = stateSecret(resource);
  const fresh = !ledger.lastPlan;
  const image = spec.runnerPodTemplate?.spec?.image;
  const outputs = spec.writeOutputsToSecret?.name;
  const foreign = referencesOf(object).find((ref) => ref.namespace !== namespace);
  const blockers = said(
    problemIn(resource)?.message,
    state &&
      status?.lastAppliedRevision &&
      !hasSecret(state) &&
      `It has been applied, but its state Secret ${state} is missing: a plan would create everything again.`,
    pod &&
      !hasEnded(pod) &&
      (wasAtWork(status) || !hasPlanned(status) || metadata.deletionTimestamp) &&
      waitForPod(pod),
  );
  const warnings = said(
    fresh &&
      spec.approvePlan?.startsWith('plan-') &&
      (hasPlanned(status)
        ? `approvePlan "${spec.approvePlan}" counts as used, and approves nothing more.`
        : `approvePlan "${spec.approvePlan}" approves the first plan of the revision that it names.`),
    fresh && status?.plan?.pending && `The waiting plan ${status.plan.pending} is made again, with a new ID.`,
    image && `The runner image ${image} must be rebuilt with nigari as its entry point.`,
    outputs &&
      `The Secret ${outputs} is kept equal to the outputs: other keys are removed, and its labels and annotations follow the spec.`,
    spec.destroyResourcesOnDeletion &&
      !metadata.deletionTimestamp &&
      action !== 'preview' &&
      (isAutomatic(spec)
        ? 'Deleting it destroys its resources at once, without approval.'
        : 'The destroy on deletion will need approval.'),
    ...(action === 'release' ? [] : engineWarnings(spec, engine, !state && hasApplied(status))),
    spec.force && neverApplies(spec) && 'force no longer overrides planOnly or approvePlan: disable.',
    spec.vars?.some(({ valueFrom }) => valueFrom) && 'vars[].valueFrom was ignored, and now sets its variable.',
    Boolean(spec.healthChecks?.length) && 'A failing health check now makes Ready False.',
    spec.sourceRef?.kind === 'OCIRepository' &&
      spec.sourceRef.name === 'aws-package' &&
      "Uninstalling tofu-controller's chart deletes its source, aws-package. Create that again with awsPackage.install and awsPackage.namespace.",
    foreign && `${foreign.kind} ${foreign.namespace}/${foreign.name} needs --allow-cross-namespace-refs.`,
  );
  return {
    namespace,
    name,
    action,
    summary: summaryFor(action, spec, ledger),
    engine: engineSummary(engine),
    blockers,
    warnings,
  };
}

/** The cases in which tofu-controller would apply what nigari holds back. */
export function forecastBack({ metadata, spec }: TerraformResource, { ledger }: Surroundings): Forecast {
  const { namespace, name, deletionTimestamp } = metadata;
  const value = spec.approvePlan ?? '';
  const automatic = spec.force || (value === 'auto' && !spec.planOnly);
  const risks = said(
    deletionTimestamp &&
      spec.destroyResourcesOnDeletion &&
      'tofu-controller would destroy it without approval. Finish the deletion first, or suspend it.',
    spec.force && neverApplies(spec) && 'tofu-controller lets force apply it. Remove force.',
    automatic &&
      ledger.run?.result === 'pending' &&
      ledger.run.hold &&
      'tofu-controller would apply the plan that is held for approval. Settle that plan first, or suspend it.',
    value.startsWith('plan-') &&
      !samePlan(value, value) &&
      `tofu-controller may let approvePlan "${value}" approve another plan. Remove the value.`,
    automatic && isUpstreamPreview(metadata) && 'tofu-controller would apply this preview. Delete it.',
  );
  const busy = said(ledger.claim && `Its ${ledger.claim.kind} is still running. Wait for it.`);
  return {
    namespace,
    name,
    action: 'hand-back',
    summary: 'tofu-controller goes on from its state and status.',
    blockers: [...busy, ...(spec.suspend ? [] : risks)],
    warnings: [
      ...(spec.suspend ? risks : []),
      ...said(ledger.run?.result === 'pending' && !automatic && 'Its plan waits until you run: tfctl replan'),
    ],
  };
}
