// Reads the Secrets and ConfigMaps that a spec names, and notes which values are secret.

import { isUtf8 } from 'node:buffer';
import {
  type DataKind,
  type DataObject,
  type ObjectName,
  plainKeysAnnotation,
  typeSuffix,
} from '../../model/objects.ts';
import { Failure } from '../../model/problem.ts';
import type { ValueFrom } from '../../model/schema/spec/references.ts';

export type ReadData = (kind: DataKind, name: ObjectName) => Promise<DataObject | undefined>;

interface Ref {
  name: string;
  namespace?: string;
  optional?: boolean;
}

export const inputFailure = (field: string, what: string) =>
  new Failure('VarsGenerationFailed', `spec.${field}: ${what}.`);

export function createDataReader(ownNamespace: string, read: ReadData) {
  const secrets = new Set<string>();
  const absent = new Set<string>();

  async function open(field: string, kind: DataKind, { name, namespace = ownNamespace, optional }: Ref) {
    const label = `${kind} ${namespace}/${name}`;
    const object = await read(kind, { namespace, name });
    if (!object && !optional) throw inputFailure(field, `${label} does not exist`);
    if (!object) absent.add(label);
    const data = new Map(Object.entries(object?.data ?? {}));
    const plain = object?.owner ? (object.annotations?.[plainKeysAnnotation]?.split(',') ?? []) : [];
    const isType = (key: string) => key.endsWith(typeSuffix) && data.has(key.slice(0, -typeSuffix.length));
    return {
      keys: [...data.keys()].filter((key) => !isType(key)),
      /** `typed` text is an output's JSON. */
      take(key: string, mayLack = false) {
        const encoded = data.get(key);
        if (encoded === undefined && object && !mayLack) throw inputFailure(field, `${label} has no key "${key}"`);
        if (encoded === undefined) return undefined;
        const bytes = Buffer.from(encoded, 'base64');
        const text = bytes.toString();
        // What is not text reaches a plan through `filebase64`.
        if (kind === 'Secret' && !plain.includes(key))
          for (const value of isUtf8(bytes) ? [text] : [text, encoded]) secrets.add(value);
        return { text, encoded, typed: data.has(key + typeSuffix) };
      },
    };
  }

  async function takeKey(field: string, { secretKeyRef, configMapKeyRef }: ValueFrom) {
    const ref = secretKeyRef ?? configMapKeyRef;
    return ref && (await open(field, secretKeyRef ? 'Secret' : 'ConfigMap', ref)).take(ref.key, ref.optional);
  }

  return { open, takeKey, secrets, absent };
}

export type DataReader = ReturnType<typeof createDataReader>;
