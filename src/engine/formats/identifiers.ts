// A resource's ID and ARN in a state file, unless they are sensitive.

import { leavesOf } from '../../support/json.ts';

export interface StoredInstance {
  attributes?: Record<string, unknown>;
  /** Paths into `attributes`. */
  sensitive_attributes?: { type: string; value: unknown }[][];
}

export interface Identifiers {
  id: string;
  arn: string;
}

/** A provider often copies an attribute into the ID, and the engine's mark does not follow it there. */
export function identifiersOf({ attributes = {}, sensitive_attributes: paths = [] }: StoredInstance): Identifiers {
  const marked = paths.map((path) => (Array.isArray(path) ? path : []));
  const secrets = marked.flatMap((path) => leavesOf(path.reduce(step, attributes as unknown)));
  function plain(name: string): string {
    const value = attributes[name];
    const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
    return secrets.some((secret) => secret === text || (secret.length > 3 && text.includes(secret))) ? '' : text;
  }
  return { id: plain('id'), arn: plain('arn') };
}

/** A step names an attribute, or holds an index with its type. */
const step = (value: unknown, { type, value: key }: { type: string; value: unknown }): unknown =>
  Reflect.get(Object(value), String(type === 'index' ? Reflect.get(Object(key), 'value') : key));
