// Turns a file's documents into checked objects.

import type { ObjectName } from '../model/objects.ts';
import { namespaceName, objectName } from '../model/schema/common.ts';
import { type FieldIssue, type FieldPath, formatIssue } from '../model/schema/issues.ts';
import { type Content, kinds, type Reading } from '../model/schema/kinds.ts';
import { isRecord } from '../support/json.ts';
import type { Finding } from './findings.ts';
import { groupOf, kindFault } from './near-kind.ts';
import { type AlteredNumber, readDocuments } from './yaml.ts';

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

/** As in Kubernetes, a field that is null is not set. Inside a variable's value, null is a value. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([, field]) => field !== null);
  const verbatim = ['value', 'values', 'data', 'stringData'];
  return Object.fromEntries(kept.map(([key, field]) => [key, verbatim.includes(key) ? field : withoutNulls(field)]));
}

/** The numbers that lose digits where no error stands already. Status is not read, and a Secret's values are not quoted. */
function numberIssues(altered: AlteredNumber[], kind: Content['kind'], errors: FieldIssue[]): FieldIssue[] {
  const faulty = new Set(errors.map(({ path }) => path.join('.')));
  return altered
    .filter(({ path }) => path[0] !== 'status' && !faulty.has(path.join('.')))
    .map(({ path, written, read }) => ({
      path,
      message:
        kind === 'Secret'
          ? 'is read as a number, and loses digits. To keep them, put it in quotes'
          : `${written.slice(0, 60)} is read as the number ${read.slice(0, 60)}. To keep it as it is written, put it in quotes`,
    }));
}

export function parseManifests(file: string, bytes: Uint8Array): ParsedFile {
  const manifests: Manifest[] = [];
  const findings: Finding[] = [];

  function take(value: unknown, lineOf: (path: FieldPath) => number, altered: AlteredNumber[]): void {
    const takePart = (part: unknown, step: string | number) =>
      take(
        part,
        (path) => lineOf([step, ...path]),
        altered.flatMap(({ path: [first, ...path], ...number }) => (first === step ? { ...number, path } : [])),
      );
    if (Array.isArray(value))
      for (const [index, item] of value.entries()) if (isRecord(item) || Array.isArray(item)) takePart(item, index);
    if (!isRecord(value)) return;
    if (String(value.kind).endsWith('List') && Array.isArray(value.items)) {
      takePart(value.items, 'items');
      return;
    }
    const report = (severity: Finding['severity'], issues: FieldIssue[], object?: string) => {
      for (const issue of issues) {
        const { path, clusterOnly } = issue;
        findings.push({ severity, file, line: lineOf(path), object, message: formatIssue(issue), clusterOnly });
      }
    };
    const apiVersion = String(value.apiVersion ?? '');
    const kind = (Object.keys(kinds) as Content['kind'][]).find((known) => known === value.kind);
    if (!kind) {
      const fault = kindFault(value);
      if (fault) report(fault.severity, [{ path: ['kind'], message: fault.message }]);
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
    report('warning', [...warnings, ...numberIssues(altered, kind, errors)], id);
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
    else take(document.value, document.lineOf, document.altered);
  }
  return { manifests, findings };
}
