// What the schemas accept but nigari cannot honour. A manifest that asks for it is refused, so that nothing is
// planned or applied under rules other than those written down.
import { posix } from 'node:path';
import type { FieldIssue, FieldPath } from './issues.ts';
import type { SourceDefinition } from './sources.ts';
import type { TerraformSpec, ValueFrom } from './terraform.ts';

const refuse = (...path: FieldPath): FieldIssue => ({ path: ['spec', ...path], message: 'is not supported yet' });

const asksForSomething = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));

const unsupported = [
  'backendConfigsFrom',
  'branchPlanner',
  'breakTheGlass',
  'cliConfigSecretRef',
  'cloud',
  'enableInventory',
  'enterprise',
  'fileMappings',
  'healthChecks',
  'parallelism',
  'readInputsFromSecrets',
  'refreshBeforeApply',
  'targets',
  'tfstate',
  'tfVarsFiles',
  'upgradeOnInit',
  'values',
  'webhooks',
] as const satisfies (keyof TerraformSpec)[];

export function terraformIssues(spec: TerraformSpec): FieldIssue[] {
  return [
    ...unsupported.filter((field) => asksForSomething(spec[field])).map((field) => refuse(field)),
    ...(spec.sourceRef && posix.normalize(`./${spec.path ?? ''}/`).startsWith('../')
      ? [{ path: ['spec', 'path'], message: 'leaves the source: give a folder inside it' }]
      : []),
    ...(spec.plan?.lock === false ? [refuse('plan', 'lock')] : []),
    ...(spec.vars ?? []).flatMap((entry, index) => [
      ...valueIssues(entry, ['vars', index]),
      ...podOnlySources(entry.valueFrom).map((field) => refuse('vars', index, 'valueFrom', field)),
    ]),
    ...(spec.runnerPodTemplate?.spec?.env ?? []).flatMap((entry, index) =>
      valueIssues(entry, ['runnerPodTemplate', 'spec', 'env', index]),
    ),
  ];
}

function valueIssues(entry: { value?: unknown; valueFrom?: ValueFrom }, at: FieldPath): FieldIssue[] {
  if (!entry.valueFrom) return [];
  const path = ['spec', ...at, 'valueFrom'];
  if (entry.value !== undefined && entry.value !== '') return [{ path, message: 'cannot be set together with value' }];
  return Object.keys(entry.valueFrom).length === 1 ? [] : [{ path, message: 'must name exactly one source' }];
}

export const podOnlySources = (from: ValueFrom | undefined) =>
  (['fieldRef', 'resourceFieldRef'] as const).filter((field) => from?.[field]);

const unsupportedInSources = [
  'verify',
  'include',
  'sparseCheckout',
  'proxySecretRef',
  'serviceAccountName',
  'sts',
  'certSecretRef',
];

export function sourceIssues({ spec }: SourceDefinition): FieldIssue[] {
  const asked = Object.entries(spec).filter(
    ([field, value]) => unsupportedInSources.includes(field) && asksForSomething(value),
  );
  return [
    ...asked.map(([field]) => refuse(field)),
    ...((spec.provider ?? 'generic') === 'generic' ? [] : [refuse('provider')]),
  ];
}
