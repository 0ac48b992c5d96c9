// The meaning of a spec: defaults, and the objects that it refers to.

import { parseDuration } from '../support/time.ts';
import type { JobOptions } from './job.ts';
import type { DataKind, ObjectName, Terraform } from './objects.ts';
import { idOf } from './objects.ts';
import { environmentsIn } from './phases.ts';
import type { SettingSpec } from './roles.ts';
import type { TerraformSpec } from './schema/terraform.ts';

/** Keeps an interval of zero from spinning. */
const shortestWaitMs = 100;

export const waitMs = (duration: string | undefined, defaultMs: number): number =>
  Math.max(parseDuration(duration) ?? defaultMs, shortestWaitMs);

export const intervalMs = (spec: TerraformSpec): number => waitMs(spec.interval, 600_000);

export const workspaceOf = (spec: TerraformSpec): string => spec.workspace || 'default';

export const engineNameOf = ({ engine }: TerraformSpec) => (engine === 'opentofu' ? 'tofu' : engine);

export const engineVersionOf = ({ engineVersion }: TerraformSpec) => engineVersion?.replace(/^v/, '');

export const readableCopyOf = ({ storeReadablePlan: form }: TerraformSpec) => (form === 'none' ? undefined : form);

export const webhooksOf = ({ webhooks = [] }: TerraformSpec) => webhooks.filter(({ enabled }) => enabled !== false);

export function jobOptionsOf({
  upgradeOnInit,
  parallelism,
  plan,
  tfstate = {},
  enableInventory,
  timeouts = {},
}: SettingSpec): JobOptions {
  const { forceUnlock, lockIdentifier, lockTimeout } = tfstate;
  return {
    upgrade: upgradeOnInit !== false,
    parallelism: parallelism || undefined,
    lockPlan: plan?.lock !== false,
    lockTimeout,
    forceUnlock: forceUnlock === 'auto' || (forceUnlock === 'yes' ? lockIdentifier : undefined),
    inventory: Boolean(enableInventory),
    timeoutsMs: { plan: parseDuration(timeouts.plan) ?? 3_600_000, apply: parseDuration(timeouts.apply) },
  };
}

/** The wait after the given number of failures in a row. */
export function retryDelayMs(spec: TerraformSpec, failures: number): number {
  const first = waitMs(spec.retryInterval, 15_000);
  if (!spec.retryStrategy && !spec.retryInterval) {
    const longest = waitMs(spec.maxRetryInterval, Math.max(Math.min(intervalMs(spec), 600_000), first));
    return Math.min(first * 2 ** (failures - 1), longest);
  }
  if (spec.retryStrategy !== 'ExponentialBackoff') return first;
  return Math.min(first * 2 ** (failures - 1), waitMs(spec.maxRetryInterval, 86_400_000));
}

export function retriesExhausted(spec: TerraformSpec, failures: number): boolean {
  if (!spec.remediation) return false;
  const retries = spec.remediation.retries ?? 0;
  return retries >= 0 && failures >= retries;
}

/** Splits `name` or `name:alias`. */
export function splitAlias(entry: string): [name: string, alias: string] {
  const colon = entry.indexOf(':');
  return colon < 0 ? [entry, entry] : [entry.slice(0, colon), entry.slice(colon + 1) || entry.slice(0, colon)];
}

type Owner = Pick<Terraform, 'namespace' | 'spec'>;

export interface Reference extends ObjectName {
  kind: string;
  optional?: boolean;
}

export const dependenciesOf = ({ namespace, spec }: Owner): ObjectName[] =>
  (spec.dependsOn ?? []).map((ref) => ({ namespace: ref.namespace ?? namespace, name: ref.name }));

export const sourceOf = ({
  namespace,
  spec: { sourceRef },
}: {
  namespace: string;
  spec: Pick<TerraformSpec, 'sourceRef'>;
}): Reference | undefined =>
  sourceRef && { kind: sourceRef.kind, namespace: sourceRef.namespace ?? namespace, name: sourceRef.name };

/** Every object that this one reads. */
export function referencesOf(object: Owner): Reference[] {
  const { namespace, spec } = object;
  const environments = environmentsIn(spec);
  const data = (kind: DataKind, ref?: { name: string; optional?: boolean }): Reference[] =>
    ref ? [{ kind, namespace, name: ref.name, optional: ref.optional }] : [];
  const source = sourceOf(object);
  const cliConfig = spec.cliConfigSecretRef;
  return [
    ...(source ? [source] : []),
    ...dependenciesOf(object).map((ref) => ({ kind: 'Terraform', ...ref })),
    ...[...(spec.varsFrom ?? []), ...(spec.backendConfigsFrom ?? [])].flatMap((ref) => data(ref.kind, ref)),
    ...[...(spec.readInputsFromSecrets ?? []), ...(spec.fileMappings ?? []).map(({ secretRef }) => secretRef)].flatMap(
      (ref) => data('Secret', ref),
    ),
    ...data('Secret', spec.decryption?.secretRef),
    ...(cliConfig?.name ? [{ kind: 'Secret', namespace: cliConfig.namespace ?? namespace, name: cliConfig.name }] : []),
    ...[...(spec.vars ?? []), ...environments.flatMap(({ env = [] }) => env)].flatMap(({ valueFrom }) => [
      ...data('Secret', valueFrom?.secretKeyRef),
      ...data('ConfigMap', valueFrom?.configMapKeyRef),
    ]),
    ...environments
      .flatMap(({ envFrom = [] }) => envFrom)
      .flatMap((ref) => [...data('Secret', ref.secretRef), ...data('ConfigMap', ref.configMapRef)]),
  ];
}

/** Its state is elsewhere than its code says. */
export const replacesBackend = ({ backendConfig, backendConfigsFrom, cloud }: TerraformSpec): boolean =>
  Boolean(cloud || backendConfigsFrom?.length || (backendConfig && !backendConfig.disable && !backendConfig.localFile));

/** The IDs of the objects and Secrets through which it may read another object's outputs. */
export const linksOf = (object: Owner): string[] =>
  referencesOf(object).flatMap((ref) => (ref.kind === 'Terraform' || ref.kind === 'Secret' ? idOf(ref.kind, ref) : []));

/** The IDs by which other objects refer to its outputs. */
export function linksTo(object: Owner & ObjectName): string[] {
  const name = object.spec.writeOutputsToSecret?.name;
  return [idOf('Terraform', object), ...(name ? [idOf('Secret', { namespace: object.namespace, name })] : [])];
}
