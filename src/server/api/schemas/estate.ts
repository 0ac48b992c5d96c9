// The replies that are about many objects, but for the fleet and rollouts.
import * as z from 'zod';
import { checks } from './objects.ts';
import { approvers, counts, listedChange, listOf, named, runResult, strings, time, withheld } from './parts.ts';

export const searchReply = listOf(
  named.extend({
    address: z.string(),
    type: z.string(),
    id: z.string(),
    arn: z.string().optional(),
    sharedWith: z
      .array(z.object({ name: z.string(), address: z.string(), unique: z.boolean() }))
      .optional()
      .describe('The other objects of its namespace that manage it too. Unless `unique`, only type and ID are equal.'),
  }),
).extend({
  truncated: z.boolean().optional(),
  withheld,
});

export const auditItem = named.extend({
  id: z.string(),
  number: z.int(),
  at: time,
  result: runResult,
  revision: z.string(),
  planId: z.string().optional(),
  rollout: z.string().optional(),
  counts: counts.optional(),
  approvers,
  cancelledBy: z.string().optional(),
  cancelledAt: time.optional(),
  tries: z.int().optional().describe('It stands for the same failure this many times.'),
  changes: z.array(listedChange).describe('With `resource`, those that match.'),
  omittedChanges: z.int(),
  kept: z.boolean().describe("Whether the object's history has it. Otherwise only the archive does."),
});
export const auditList = listOf(auditItem).extend({ gaps: strings.describe('What the list is known to lack.') });
export const archivedRun = z.object({ run: auditItem, plan: z.string(), log: z.string() });

export const setItem = named.extend({
  folder: z.string().optional().describe('Set if it stands for the folder of `nigari up DIR`.'),
  listed: z.boolean().describe('Whether its folders have been listed. If not, the lists here are empty.'),
  revision: z.string().optional(),
  passedOver: z.array(z.object({ path: z.string(), reason: z.string() })),
  warnings: strings,
  errors: strings,
});
export const setList = listOf(setItem);

export const checkList = listOf(named.extend(checks.shape)).extend({ withheld });

export type SearchReply = z.infer<typeof searchReply>;
export type AuditEntry = z.infer<typeof auditItem>;
export type AuditList = z.infer<typeof auditList>;
export type ArchivedRun = z.infer<typeof archivedRun>;
export type SetItem = z.infer<typeof setItem>;
export type SetList = z.infer<typeof setList>;
export type CheckList = z.infer<typeof checkList>;
