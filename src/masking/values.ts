import { isRecord, leavesOf } from '../support/json.ts';
import type { Masks } from './masks.ts';

export function holdsSecret(value: unknown, masks: Masks): boolean {
  if (Array.isArray(value)) return value.some((item) => holdsSecret(item, masks));
  if (isRecord(value))
    return Object.entries(value).some(([key, item]) => masks.key(key) !== key || holdsSecret(item, masks));
  return leavesOf(value).some((text) => masks.find(text).length > 0);
}
