// What `--only` and `-l` choose.

import { parseSelector } from '../support/selector.ts';
import type { ObjectName } from './objects.ts';
import { keyOf } from './objects.ts';

export interface Selection {
  /** Each is a name, or `NAMESPACE/NAME`. */
  only?: string[];
  selector?: string;
}

export const isNamedBy = (given: string, object: ObjectName): boolean =>
  given === object.name || given === keyOf(object);

export function isSelected(
  { only, selector }: Selection,
  object: ObjectName & { labels?: Record<string, string> },
): boolean {
  if (only && !only.some((given) => isNamedBy(given, object))) return false;
  return selector === undefined || Boolean(parseSelector(selector)?.(object.labels));
}
