import * as z from 'zod';
import { change } from './change.ts';
import { approvals, certainty, counts, named, strings, verdicts, withheld } from './parts.ts';

const endings = ['applied', 'unchanged', 'stopped', 'failed', 'superseded', 'cancelled', 'expired', 'lapsed'] as const;

export const rolloutItem = named.extend({
  certainty,
  reason: z.string().optional().describe('Why it is not exact.'),
  progress: z.enum(['previewing', 'waiting', 'forbidden', 'approved', 'planning', 'applying', ...endings]),
  obstacle: z.string().optional().describe("Why the rollout's approval will not apply it."),
  planId: z.string().optional().describe('The ID of its plan or its preview.'),
  run: z.int().optional().describe('Absent for a preview.'),
  counts: counts.optional(),
  destroys: z
    .array(
      change.pick({ action: true, address: true, deposed: true, replacement: true, imported: true, movedFrom: true }),
    )
    .describe('The first that it destroys or replaces.'),
  holds: strings,
  guardrails: verdicts,
  approvals: approvals.describe('Those of this rollout.'),
  dependsOn: strings.describe('Each as namespace/name.'),
});

const rollout = z.object({ id: z.string(), items: z.array(rolloutItem).describe('In the order of their applies.') });

export const rolloutView = rollout.extend({ approvable: z.boolean(), can: z.object({ approve: z.boolean() }) });

export const rolloutList = z.object({
  waiting: z.array(rollout).describe('One for each group of linked objects that lacks an approval.'),
  withheld,
  all: z.string().optional().describe('The ID of the rollout that has all groups, if there are several.'),
  begun: z
    .array(z.object({ id: z.string(), steps: z.array(named.extend({ state: z.enum(['approved', ...endings]) })) }))
    .describe('The last approved rollout of each object.'),
});

export const rolloutApproveReply = z.object({ approvedBy: z.string(), items: z.array(named) });

export type RolloutItem = z.infer<typeof rolloutItem>;
export type RolloutView = z.infer<typeof rolloutView>;
export type RolloutList = z.infer<typeof rolloutList>;
