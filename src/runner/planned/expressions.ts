// Values as HCL expressions.

import { hclString } from '../../engine/cli/backend.ts';
import { filled } from '../../plan/downstream/stand-ins.ts';
import { isMarked, isRecord, toJson } from '../../support/json.ts';

/** The time is not known during a plan, and so neither is the type of what it would decode to. */
export const unknownValue = 'jsondecode(timestamp())';

export const objectOf = (entries: [string, string][]): string =>
  `{ ${entries.map(([key, expression]) => `${hclString(key)} = ${expression}`).join(', ')} }`;

/** Known parts go through JSON, in which text is only text and a number keeps all its digits. */
export function expressionOf(value: unknown, unknown?: unknown): string {
  if (unknown === true) return unknownValue;
  if (!isMarked(unknown)) return `jsondecode(${hclString(toJson(value))})`;
  const whole = filled(value, unknown, null);
  const masks = new Map(Object.entries(Object(unknown)));
  if (Array.isArray(whole)) return `[${whole.map((item, at) => expressionOf(item, masks.get(`${at}`))).join(', ')}]`;
  const entries = isRecord(whole) ? Object.entries(whole) : [];
  return objectOf(entries.map(([key, item]) => [key, expressionOf(item, masks.get(key))]));
}

/** The line end lets the expression end in a heredoc. */
export const enclosed = (expression: string): string => `(${expression}\n)`;

export const block = (head: string, settings: [string, string][]): string =>
  `${head} {\n${settings.map(([name, expression]) => `  ${name} = ${expression}\n`).join('')}}\n`;
