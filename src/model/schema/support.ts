// What the schemas accept but nigari cannot honour. A manifest that asks for it is refused, so that nothing is
// planned or applied under rules other than those written down.

import { posix } from 'node:path';
import { addressAdvice, isResourceAddress } from '../address.ts';
import { environmentsIn } from '../phases.ts';
import { guardrailIssues } from './guardrails.ts';
import { hookIssues } from './hooks.ts';
import { type FieldIssue, type FieldPath, issueIf } from './issues.ts';
import type { ValueFrom } from './spec/references.ts';
import type { TerraformSpec } from './terraform.ts';

const payloadTypes = ['SpecAndPlan', 'SpecOnly', 'PlanOnly'];

const leaves = (path: string) => posix.normalize(`./${path}/`).startsWith('../');

export function terraformIssues(spec: TerraformSpec): FieldIssue[] {
  return [
    ...issueIf(spec.sourceRef && leaves(spec.path ?? ''), ['path'], 'leaves the source: give a folder inside it'),
    ...(spec.fileMappings ?? []).flatMap(({ path, secretRef }, index) => [
      ...issueIf(
        leaves(path) || posix.join('.', path, '/') === './',
        ['fileMappings', index, 'path'],
        'must name a file inside its location',
      ),
      ...issueIf(!secretRef.key, ['fileMappings', index, 'secretRef', 'key'], 'is required'),
    ]),
    ...guardrailIssues(spec.guardrails ?? {}, ['spec', 'guardrails']),
    ...hookIssues(spec.hooks, ['spec']),
    ...issueIf(
      spec.backendConfig?.localFile !== undefined &&
        (spec.sourceRef || spec.cloud || Object.keys(spec.backendConfig).length > 1),
      ['backendConfig', 'localFile'],
      'is for a local folder, and cannot be set together with sourceRef or another backend',
    ),
    ...(spec.imports ?? []).flatMap(({ to, address }, index) =>
      to && address
        ? issueIf(true, ['imports', index, 'address'], 'cannot be set together with to')
        : issueIf(
            !isResourceAddress(to ?? address ?? ''),
            ['imports', index, address ? 'address' : 'to'],
            addressAdvice,
          ),
    ),
    ...(spec.healthChecks ?? []).flatMap((check, index) => {
      const field = check.type === 'http' ? 'url' : 'address';
      return issueIf(!check[field], ['healthChecks', index, field], `is required for a ${check.type} check`);
    }),
    ...(spec.webhooks ?? []).flatMap(({ payloadType = 'SpecAndPlan', testExpression, enabled }, index) => [
      ...issueIf(
        !payloadTypes.includes(payloadType),
        ['webhooks', index, 'payloadType'],
        `must be one of ${payloadTypes.join(', ')}`,
      ),
      ...issueIf(!testExpression && enabled !== false, ['webhooks', index, 'testExpression'], 'is required'),
    ]),
    ...issueIf(
      spec.cloud && !spec.cloud.workspaces.name === !spec.cloud.workspaces.tags?.length,
      ['cloud', 'workspaces'],
      'needs either a name or tags',
    ),
    ...(spec.vars ?? []).flatMap((entry, index) => [
      ...valueIssues(entry, ['vars', index]),
      ...issueIf(
        entry.valueFrom?.resourceFieldRef,
        ['vars', index, 'valueFrom', 'resourceFieldRef'],
        'describes a container, and has no meaning for a variable',
      ),
      ...issueIf(
        entry.valueFrom?.fileKeyRef,
        ['vars', index, 'valueFrom', 'fileKeyRef'],
        `is read only in a pod: move it to spec.runnerPodTemplate.spec.env, as TF_VAR_${entry.name}`,
      ),
    ]),
    ...environmentsIn(spec).flatMap(({ at, env = [] }) =>
      env.flatMap((entry, index) => valueIssues(entry, [...at, 'env', index])),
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
  (['fieldRef', 'resourceFieldRef', 'fileKeyRef'] as const).filter((field) => from?.[field]);
