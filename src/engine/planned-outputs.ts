// Planned outputs in the form that the engine stores and prints outputs in.

import type { Outputs } from '../model/job.ts';
import { isRecord, parseJson } from '../support/json.ts';

/** State has no entry for an output that is null. */
export const asStored = (outputs: Outputs): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(outputs).flatMap(([name, output]) => {
      const [value, type] = [parseJson(output.value), parseJson(output.type)];
      if (value === null) return [];
      return [[name, { value, type: type === 'dynamic' ? impliedType(value) : type, sensitive: output.sensitive }]];
    }),
  );

function impliedType(value: unknown): unknown {
  if (value === null) return 'dynamic';
  if (Array.isArray(value)) return ['tuple', value.map(impliedType)];
  if (isRecord(value))
    return ['object', Object.fromEntries(Object.entries(value).map(([key, item]) => [key, impliedType(item)]))];
  if (typeof value === 'boolean') return 'bool';
  return typeof value === 'string' ? 'string' : 'number';
}
