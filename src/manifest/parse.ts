// Turns a file's documents into checked objects.

import type { DataObject, ObjectName } from '../model/objects.ts';
import { namespaceName, objectName } from '../model/schema/common.ts';
import { type FieldIssue, type FieldPath, formatIssue } from '../model/schema/issues.ts';
import type { Encrypted } from '../model/schema/kinds.ts';
import { type Content, kinds, type Reading } from '../model/schema/kinds.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { isRecord, toJson } from '../support/json.ts';
import { isSopsDocument } from '../support/sops.ts';
import { decryptManifest, encryptedForm } from './encrypted.ts';
import type { Finding } from './findings.ts';
import { groupOf, kindFault } from './near-kind.ts';
import { isRendered } from './paths.ts';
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

/** `open` decrypts a file in which even the kinds and names are encrypted. Without it, such a file is left out. */
export function parseManifests(file: string, bytes: Uint8Array, open?: typeof decryptManifest): ParsedFile {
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

  function takeEncrypted(value: Record<string, unknown>, line: number, encrypted: Encrypted): void {
    const { sops, data, stringData, ...rest } = value;
    const asSecret = (manifest: Manifest): Manifest => ({
      ...manifest,
      line,
      document: { ...manifest.document, data: undefined, stringData: undefined },
      content: manifest.content && { kind: 'Secret', data: {}, encrypted },
    });
    const refuse = (message: string) =>
      findings.push({ severity: 'error', file, line, message, encrypted: encrypted.text });
    const isHidden = [rest.kind, rest.apiVersion, rest.metadata].some((field) =>
      toJson(field).includes('ENC[AES256_GCM,'),
    );
    let found: ParsedFile;
    try {
      if (isHidden && !open) return;
      found = parseManifests(
        file,
        isHidden && open
          ? open('this file', encrypted)
          : Buffer.from(toJson(rest.kind === 'Secret' ? rest : { ...rest, data })),
      );
    } catch (error) {
      return void refuse(messageOf(error));
    }
    findings.push(...found.findings.map((finding) => ({ ...finding, line })));
    for (const manifest of found.manifests) {
      if (manifest.kind !== 'Secret') refuse(`${manifest.id} is encrypted with SOPS, and only a Secret may be`);
      // A file that is decrypted whole gives all of its Secrets for each of its documents.
      else if (!isHidden || !manifests.some(({ id }) => id === manifest.id)) manifests.push(asSecret(manifest));
    }
  }

  const documents = readDocuments(bytes);
  const values = documents.map((document) => ('value' in document ? document.value : undefined));
  for (const document of documents) {
    if ('error' in document) findings.push({ severity: 'error', file, line: document.line, message: document.error });
    else if (isSopsDocument(document.value) && 'kind' in document.value)
      takeEncrypted(
        document.value,
        document.lineOf([]),
        encryptedForm(document.value, values, bytes, isRendered(file)),
      );
    else take(document.value, document.lineOf, document.altered);
  }
  return { manifests, findings };
}

/** The manifest of an encrypted Secret as it would be in clear. */
export function decryptedSecret(id: string, encrypted: Encrypted): Manifest & { content: DataObject } {
  const { manifests, findings } = parseManifests('', decryptManifest(id, encrypted));
  const found = manifests.find((manifest) => manifest.id === id);
  if (found?.content?.kind === 'Secret') return { ...found, content: found.content };
  throw new UserError(
    `${id} is not valid once it is decrypted: ${findings.find(({ object }) => object === id)?.message}`,
  );
}
