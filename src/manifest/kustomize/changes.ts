// Which fields of a kustomization would change the objects that it lists. Where that cannot be told, it counts as a change.
import { canonicalJson, isRecord, toJson } from '../../support/json.ts';
import { groupOf } from '../near-kind.ts';
import type { Manifest } from '../parse.ts';

export type Fields = Record<string, unknown>;

export const listAt = (fields: Fields, ...names: string[]): unknown[] =>
  names.flatMap((name) => (Array.isArray(fields[name]) ? fields[name] : []));

const recordAt = (value: unknown, name: string): Fields =>
  isRecord(value) && isRecord(value[name]) ? value[name] : {};

/** Whether merging `patch` into `value` leaves it as it is. */
const isWithin = (patch: unknown, value: unknown): boolean =>
  isRecord(patch)
    ? Object.entries(patch).every(([key, item]) => isWithin(item, isRecord(value) ? value[key] : undefined))
    : canonicalJson(patch) === canonicalJson(value ?? null);

/** A target's fields are regular expressions for the whole value. */
function fits(pattern: unknown, text: string): boolean {
  try {
    return !pattern || new RegExp(`^(?:${pattern})$`).test(text);
  } catch {
    return true;
  }
}

function selects(selector: unknown, given: Fields): boolean {
  return String(selector ?? '')
    .split(',')
    .every((term) => {
      const [, key, negated, value] = /^\s*([\w./-]+)\s*(?:(!=)|==?)\s*([\w.-]*)\s*$/.exec(term) ?? [];
      return key === undefined || (given[key] === value) !== Boolean(negated);
    });
}

function isTarget(target: Fields, { kind, name, namespace, document }: Manifest): boolean {
  const apiVersion = String(document.apiVersion);
  const own = { kind, name, namespace, group: groupOf(apiVersion), version: apiVersion.split('/').at(-1) ?? '' };
  return (
    Object.entries(own).every(([field, text]) => fits(target[field], text)) &&
    selects(target.labelSelector, recordAt(document.metadata, 'labels')) &&
    selects(target.annotationSelector, recordAt(document.metadata, 'annotations'))
  );
}

export interface Patch {
  field: string;
  target?: Fields;
  /** The file that holds it, as the kustomization names it. */
  path?: string;
  text?: string;
}

export function patchesIn(fields: Fields): Patch[] {
  const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
  return ['patches', 'patchesJson6902', 'patchesStrategicMerge'].flatMap((field) =>
    listAt(fields, field).map((entry): Patch => {
      if (!isRecord(entry))
        return /\n|: /.test(String(entry)) ? { field, text: String(entry) } : { field, path: String(entry) };
      const target = isRecord(entry.target) ? entry.target : undefined;
      return { field, target, path: text(entry.path), text: text(entry.patch) };
    }),
  );
}

function patchChanges(body: unknown, target: Fields | undefined, object: Manifest): boolean {
  if (!isRecord(body)) return Array.isArray(body) && body.length > 0 && isTarget(target ?? {}, object);
  const { apiVersion, kind, metadata, ...rest } = body;
  const { name, namespace, ...more } = recordAt(body, 'metadata');
  const applies = target
    ? isTarget(target, object)
    : kind === object.kind && name === object.name && (namespace ?? object.namespace) === object.namespace;
  return applies && !isWithin({ ...rest, metadata: more }, object.document);
}

/** These can do anything to any object. */
const unbounded = ['transformers', 'replacements', 'vars', 'buildMetadata'];

/** The fields that change this object. `patches` have their documents. */
export function fieldsChanging(fields: Fields, patches: (Patch & { bodies: unknown[] })[], object: Manifest): string[] {
  const { metadata } = object.document;
  const adds = (pairs: unknown, to: string) => isRecord(pairs) && !isWithin(pairs, recordAt(metadata, to));
  const containers = () => toJson(recordAt(recordAt(object.document.spec, 'runnerPodTemplate'), 'spec').initContainers);
  const changes = {
    namespace: fields.namespace && fields.namespace !== object.namespace,
    namePrefix: fields.namePrefix,
    nameSuffix: fields.nameSuffix,
    commonLabels: adds(fields.commonLabels, 'labels'),
    labels: listAt(fields, 'labels').some((entry) => adds(recordAt(entry, 'pairs'), 'labels')),
    commonAnnotations: adds(fields.commonAnnotations, 'annotations'),
    images: listAt(fields, 'images').some((image) => isRecord(image) && containers().includes(`"${image.name}`)),
  };
  return [
    ...Object.entries(changes).flatMap(([field, changed]) => (changed ? field : [])),
    ...patches.flatMap(({ field, target, bodies }) =>
      bodies.some((body) => patchChanges(body, target, object)) ? field : [],
    ),
    ...unbounded.filter((field) => listAt(fields, field).length),
  ];
}
