// Turns a file's documents into checked objects.
import type * as z from 'zod';
import { isRecord } from '../model/json.ts';
import { type DataKind, type DataObject, type ObjectName, terraformApiVersion } from '../model/objects.ts';
import { namespaceName, objectName } from '../model/schema/common.ts';
import { configMapManifest, secretManifest } from '../model/schema/data.ts';
import { check, type FieldIssue, type FieldPath, formatIssue } from '../model/schema/issues.ts';
import {
  bucketManifest,
  gitRepositoryManifest,
  ociRepositoryManifest,
  type SourceDefinition,
} from '../model/schema/sources.ts';
import { podOnlySources, sourceIssues, terraformIssues } from '../model/schema/support.ts';
import { type TerraformSpec, terraformManifest } from '../model/schema/terraform.ts';
import { readDocuments } from './yaml.ts';

export interface Metadata {
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

export type Content =
  ({ kind: 'Terraform'; spec: TerraformSpec } & Metadata) | SourceDefinition | ({ kind: DataKind } & DataObject);

export interface Finding {
  severity: 'error' | 'warning';
  file: string;
  line: number;
  /** `Kind/namespace/name`, where that much could be read. */
  object?: string;
  message: string;
}

export interface Manifest extends ObjectName {
  id: string;
  kind: Content['kind'];
  file: string;
  line: number;
  /** Absent if the manifest has errors. */
  content?: Content;
  /** As it was written. */
  document: Record<string, unknown>;
}

export interface ParsedFile {
  manifests: Manifest[];
  findings: Finding[];
}

export const onlyOnCluster = 'has an effect only on a cluster';

interface Reading {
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

const kinds: Record<Content['kind'], { apiVersions: string[]; read(value: unknown): Reading }> = {
  Terraform: {
    apiVersions: terraformVersions,
    read: reader(terraformManifest, ({ spec, metadata: { labels, annotations } }) => ({
      content: { kind: 'Terraform', spec, labels, annotations },
      errors: terraformIssues(spec),
      warnings: clusterOnly(spec).map((path) => ({
        path: ['spec', ...path],
        message: onlyOnCluster,
      })),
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
  const { metadata, spec: { env = [], envFrom, ...pod } = {} } = spec.runnerPodTemplate ?? {};
  const fields = ['serviceAccountName', 'alwaysCleanupRunnerPod', 'runnerTerminationGracePeriodSeconds'] as const;
  return [
    ...fields.filter((field) => spec[field] !== undefined).map((field) => [field]),
    ...(spec.destroyResourcesOnDeletion ? [['destroyResourcesOnDeletion']] : []),
    ...(metadata ? [['runnerPodTemplate', 'metadata']] : []),
    ...Object.keys(pod).map((field) => ['runnerPodTemplate', 'spec', field]),
    ...env.flatMap(({ valueFrom }, index) =>
      podOnlySources(valueFrom).map((field) => ['runnerPodTemplate', 'spec', 'env', index, 'valueFrom', field]),
    ),
  ];
}

/** As in Kubernetes, a field that is null is not set. Inside a variable's value, null is a value. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([, field]) => field !== null);
  const verbatim = ['value', 'values', 'data', 'stringData'];
  return Object.fromEntries(kept.map(([key, field]) => [key, verbatim.includes(key) ? field : withoutNulls(field)]));
}

const groupOf = (apiVersion: string) => apiVersion.split('/').slice(0, -1).join('/');

export function parseManifests(file: string, bytes: Uint8Array): ParsedFile {
  const manifests: Manifest[] = [];
  const findings: Finding[] = [];

  function take(value: unknown, lineOf: (path: FieldPath) => number): void {
    if (!isRecord(value)) return;
    if (String(value.kind).endsWith('List') && Array.isArray(value.items)) {
      for (const [index, item] of value.items.entries()) take(item, (path) => lineOf(['items', index, ...path]));
      return;
    }
    const report = (severity: Finding['severity'], issues: FieldIssue[], object?: string) => {
      for (const issue of issues)
        findings.push({ severity, file, line: lineOf(issue.path), object, message: formatIssue(issue) });
    };
    const apiVersion = String(value.apiVersion ?? '');
    const kind = (Object.keys(kinds) as Content['kind'][]).find((known) => known === value.kind);
    if (!kind) {
      const mistyped = terraformVersions.includes(apiVersion) && value.kind !== 'TerraformRun';
      if (mistyped) report('error', [{ path: ['kind'], message: 'must be Terraform' }]);
      return;
    }
    const { apiVersions, read } = kinds[kind];
    const ours = apiVersions.some((known) => groupOf(known) === groupOf(apiVersion));
    if (!ours && groupOf(apiVersion)) {
      const message = `this ${kind} is left out: nigari reads ${apiVersions[0]}`;
      report('warning', [{ path: ['apiVersion'], message }]);
      return;
    }

    const wrongVersion = { errors: [{ path: ['apiVersion'], message: `must be ${apiVersions[0]}` }] };
    const {
      content,
      errors,
      warnings = [],
    }: Reading = apiVersions.includes(apiVersion) ? read(withoutNulls(value)) : wrongVersion;
    const metadata = isRecord(value.metadata) ? value.metadata : {};
    const name = objectName.safeParse(metadata.name).data;
    const namespace = namespaceName.safeParse(metadata.namespace ?? 'default').data;
    const id = name && namespace && `${kind}/${namespace}/${name}`;
    report('error', errors, id);
    report('warning', warnings, id);
    if (id)
      manifests.push({
        id,
        kind,
        namespace,
        name,
        file,
        line: lineOf([]),
        document: withoutNulls(value) as Manifest['document'],
        content: errors.length ? undefined : content,
      });
  }

  for (const document of readDocuments(bytes)) {
    if ('error' in document) findings.push({ severity: 'error', file, line: document.line, message: document.error });
    else take(document.value, document.lineOf);
  }
  return { manifests, findings };
}
