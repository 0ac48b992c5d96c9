// Parts of several shapes. They have no names of their own in the OpenAPI file.
import * as z from 'zod';

export const time = z.string().meta({ format: 'date-time' });
export const strings = z.array(z.string());
export const listOf = <T extends z.ZodType>(item: T) => z.object({ items: z.array(item) });

export const action = z.enum([
  'create',
  'update',
  'replace',
  'delete',
  'read',
  'import',
  'move',
  'forget',
  'invoke',
  'output',
]);
export const counts = z
  .partialRecord(action, z.int())
  .describe('A resource that is imported or moved, and changed as well, counts under both.');
export const withheld = strings.describe('The namespaces that are left out, since you lack a right there.');
export const named = z.object({ namespace: z.string(), name: z.string() });
export const listedChange = z.object({ action, address: z.string(), deposed: z.string().optional() });
export const causeKind = z.enum(['first', 'inputs', 'drift', 'retry', 'partial', 'rest']);
export const partial = z.object({ targets: strings, replace: strings }).describe('The scope of a partial plan.');
export const superseded = z
  .object({ run: z.int(), planId: z.string(), differences: strings })
  .describe('The plan that waited before, and what differs between the two.');
export const truth = z.enum(['True', 'False', 'Unknown']);
export const verdicts = z.array(
  z.object({ name: z.string(), action: z.enum(['deny', 'hold', 'warn']), message: z.string() }),
);
export const approvals = z.object({ required: z.int(), by: strings });

export const approvedVia = z.enum(['auto', 'spec', 'command', 'merge', 'rollout']);
export const approvers = z.array(z.object({ by: z.string(), via: approvedVia, at: time.optional() }));
export const certainty = z.enum(['exact', 'partial', 'deferred']);
export const runResult = z.enum(['pending', 'applying', 'applied', 'failed', 'superseded']);
