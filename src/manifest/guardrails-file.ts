// The operator's guardrails, in the file that `--guardrails` names.

import { readFileSync, statSync } from 'node:fs';
import type { Terraform } from '../model/objects.ts';
import type { Imposed } from '../model/schema/guardrails.ts';
import { guardrailIssues, type OperatorGuardrails, operatorGuardrails } from '../model/schema/guardrails.ts';
import { hookIssues } from '../model/schema/hooks.ts';
import type { FieldPath } from '../model/schema/issues.ts';
import { check, formatIssue } from '../model/schema/issues.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { markIn } from '../support/files/change-mark.ts';
import { readDocuments, yamlLimits } from './yaml.ts';

const layerIssues = (layer: Imposed, at: FieldPath) => [...guardrailIssues(layer, at), ...hookIssues(layer.hooks, at)];

export function parseGuardrails(file: string, bytes: Uint8Array): OperatorGuardrails[] {
  const documents = readDocuments(bytes).flatMap((document) => {
    if ('error' in document) throw new UserError(`${file}:${document.line}: ${document.error}`);
    if (document.value === null || document.value === undefined) return [];
    const checked = check(operatorGuardrails, document.value);
    const [issue] =
      'issues' in checked
        ? checked.issues
        : [
            ...layerIssues(checked.value.all ?? {}, ['all']),
            ...Object.entries(checked.value.namespaces ?? {}).flatMap(([name, own]) =>
              layerIssues(own, ['namespaces', name]),
            ),
          ];
    if (issue) throw new UserError(`${file}:${document.lineOf(issue.path)}: ${formatIssue(issue)}`);
    return 'value' in checked ? [checked.value] : [];
  });
  // A file is empty for a moment while it is saved, and nothing may slip through then.
  if (!documents.length) throw new UserError(`${file} is empty. For no guardrails, write {} in it.`);
  return documents;
}

const known = new Map<string, { version: string; documents: OperatorGuardrails[] }>();

/** Changes with the file. */
export const guardrailsVersion = (file: string): string => markIn(statSync(file, { throwIfNoEntry: false })) ?? '';

export function readGuardrails(file: string): OperatorGuardrails[] {
  const version = guardrailsVersion(file);
  const cached = known.get(file);
  if (cached?.version === version) return cached.documents;
  let bytes: Buffer;
  try {
    if (statSync(file).size > yamlLimits.bytes) throw new Error(`it is larger than ${yamlLimits.bytes / 2 ** 20} MiB`);
    bytes = readFileSync(file);
  } catch (error) {
    throw new UserError(`${file} cannot be read: ${messageOf(error)}`);
  }
  const documents = parseGuardrails(file, bytes);
  known.set(file, { version, documents });
  return documents;
}

/** While the file cannot be read, nothing is done for the object: it is not known what the operator forbids. */
export function withImposed(object: Terraform, ...given: (string | undefined)[]): Terraform {
  const files = [...new Set(given)].filter((file) => file !== undefined).sort();
  if (!files.length) return object;
  try {
    const imposed = files
      .flatMap((file) => readGuardrails(file))
      .flatMap(({ all, namespaces = {} }) =>
        [all, Object.hasOwn(namespaces, object.namespace) ? namespaces[object.namespace] : undefined].flatMap(
          (layer) => layer ?? [],
        ),
      );
    return { ...object, imposed };
  } catch (error) {
    const message = `The operator's guardrails cannot be used. ${messageOf(error)}`;
    return { ...object, problem: object.problem ?? { reason: 'ReconciliationFailed', message } };
  }
}
