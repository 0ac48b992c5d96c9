// The values that a plan's JSON marks as sensitive.

import { isRecord, markedLeaves } from '../../support/json.ts';
import type { Bytes } from '../../support/large/bytes.ts';
import { parseLargeJson } from '../../support/large/json.ts';

/** Each value of the format, and the field beside it that marks it. */
const markedBy = {
  before: 'before_sensitive',
  after: 'after_sensitive',
  values: 'sensitive_values',
  value: 'sensitive',
};

const fieldsOf = (value: unknown): Record<string, unknown> =>
  isRecord(value) ? value : Array.isArray(value) ? Object.fromEntries(value.entries()) : {};

function foundIn(node: unknown): string[] {
  const fields = fieldsOf(node);
  const own = Object.entries(markedBy).filter(([, mark]) => mark in fields);
  return own.length
    ? own.flatMap(([value, mark]) => markedLeaves(fields[value], fields[mark]))
    : Object.values(fields).flatMap(foundIn);
}

export function sensitiveValuesIn(planJson: Bytes): string[] {
  const { variables, configuration, ...rest } = fieldsOf(parseLargeJson(planJson));
  const declared = Object.entries(fieldsOf(fieldsOf(fieldsOf(configuration).root_module).variables));
  const ofVariables = declared.flatMap(([name, variable]) =>
    markedLeaves(fieldsOf(fieldsOf(variables)[name]).value, fieldsOf(variable).sensitive),
  );
  return [...new Set([...ofVariables, ...foundIn(rest)])];
}
