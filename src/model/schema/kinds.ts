// The kinds of manifest that nigari reads, and what it keeps of each.

import type * as z from 'zod';
import { type DataKind, type DataObject, terraformApiVersion } from '../objects.ts';
import { environmentsIn, phaseNames } from '../phases.ts';
import { setApiVersion } from '../sets.ts';
import { configMapManifest, secretManifest } from './data.ts';
import { check, type FieldIssue, type FieldPath } from './issues.ts';
import type { SetSpec } from './set.ts';
import { setIssues, setManifest } from './set.ts';
import { sourceIssues } from './source-issues.ts';
import { bucketManifest, gitRepositoryManifest, ociRepositoryManifest, type SourceDefinition } from './sources.ts';
import { podOnlySources, terraformIssues } from './support.ts';
import { type TerraformSpec, terraformManifest } from './terraform.ts';

interface Metadata {
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

export type Content =
  | ({ kind: 'Terraform'; spec: TerraformSpec } & Metadata)
  | ({ kind: 'TerraformSet'; spec: SetSpec; folderName?: string } & Metadata)
  | SourceDefinition
  | ({ kind: DataKind; encrypted?: Encrypted } & DataObject);

/** What `sops` needs to give a Secret. It is stored in place of the Secret's data. */
export interface Encrypted {
  text: string;
  format: 'yaml' | 'json';
  ignoreMac?: boolean;
}

export interface Reading {
  content?: Content;
  errors: FieldIssue[];
  warnings?: FieldIssue[];
}

function reader<T>(schema: z.ZodType<T>, read: (manifest: T) => Reading) {
  return (value: unknown): Reading => {
    const checked = check(schema, value);
    return 'issues' in checked ? { errors: checked.issues } : read(checked.value);
  };
}

function dataOf(encoded: Record<string, string> = {}, plain: Record<string, string> = {}) {
  const recode = (values: typeof plain, from: BufferEncoding) =>
    Object.entries(values).map(([key, value]) => [key, Buffer.from(value, from).toString('base64')]);
  return Object.fromEntries([...recode(encoded, 'base64'), ...recode(plain, 'utf8')]);
}

const source = (content: SourceDefinition): Reading => ({ content, errors: sourceIssues(content) });
/** The older version's fields are a subset of the newer one's. */
const terraformVersions = [terraformApiVersion, 'infra.contrib.fluxcd.io/v1alpha1'];
const fluxVersions = ['v1', 'v1beta2', 'v1beta1'].map((version) => `source.toolkit.fluxcd.io/${version}`);

export const kinds: Record<Content['kind'], { apiVersions: string[]; read(value: unknown): Reading }> = {
  Terraform: {
    apiVersions: terraformVersions,
    read: reader(terraformManifest, ({ spec, metadata: { labels, annotations } }) => ({
      content: { kind: 'Terraform', spec, labels, annotations },
      errors: terraformIssues(spec),
      warnings: clusterOnly(spec).map((path) => ({
        path: ['spec', ...path],
        message: 'has an effect only on a cluster',
        clusterOnly: true,
      })),
    })),
  },
  TerraformSet: {
    apiVersions: [setApiVersion],
    read: reader(setManifest, ({ spec, metadata: { labels } }) => ({
      content: { kind: 'TerraformSet', spec, labels },
      errors: setIssues(spec),
    })),
  },
  GitRepository: {
    apiVersions: fluxVersions,
    read: reader(gitRepositoryManifest, ({ spec }) => source({ kind: 'GitRepository', spec })),
  },
  OCIRepository: {
    apiVersions: fluxVersions,
    read: reader(ociRepositoryManifest, ({ spec }) => source({ kind: 'OCIRepository', spec })),
  },
  Bucket: { apiVersions: fluxVersions, read: reader(bucketManifest, ({ spec }) => source({ kind: 'Bucket', spec })) },
  Secret: {
    apiVersions: ['v1'],
    read: reader(secretManifest, ({ data, stringData }) => ({
      content: { kind: 'Secret', data: dataOf(data, stringData) },
      errors: [],
    })),
  },
  ConfigMap: {
    apiVersions: ['v1'],
    read: reader(configMapManifest, ({ data, binaryData }) => ({
      content: { kind: 'ConfigMap', data: dataOf(binaryData, data) },
      errors: [],
    })),
  },
};

function clusterOnly(spec: TerraformSpec): FieldPath[] {
  const { metadata, spec: { env, envFrom, ...pod } = {} } = spec.runnerPodTemplate ?? {};
  const fields = ['serviceAccountName', 'alwaysCleanupRunnerPod', 'runnerTerminationGracePeriodSeconds'] as const;
  return [
    ...fields.filter((field) => spec[field] !== undefined).map((field) => [field]),
    ...(spec.destroyResourcesOnDeletion ? [['destroyResourcesOnDeletion']] : []),
    ...(metadata ? [['runnerPodTemplate', 'metadata']] : []),
    ...Object.keys(pod).map((field) => ['runnerPodTemplate', 'spec', field]),
    ...phaseNames.flatMap((name) =>
      spec.phases?.[name]?.serviceAccountName ? [['phases', name, 'serviceAccountName']] : [],
    ),
    ...environmentsIn(spec).flatMap(({ at, env = [] }) =>
      env.flatMap(({ valueFrom }, index) =>
        podOnlySources(valueFrom).map((field) => [...at, 'env', index, 'valueFrom', field]),
      ),
    ),
  ];
}
