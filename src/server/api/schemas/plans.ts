import * as z from 'zod';
import { change } from './change.ts';
import { approvals, counts, runResult, verdicts } from './parts.ts';

export const plan = z.object({
  id: z.string().optional(),
  state: z.enum([...runResult.options, 'preview', 'none']),
  approvable: z.boolean().describe("Whether an approval can have it applied. The user's rights are in the overview."),
  revision: z.string(),
  counts,
  guardrails: verdicts,
  approvals: approvals.optional(),
  url: z.string().optional().describe('The run at Terraform Cloud.'),
  reports: z.string().optional().describe('What hooks have written about it, as plain text.'),
  changes: z.array(change).optional().describe('Absent for a plan that was stored as text only.'),
  error: z.string().optional(),
});

export const approveRequest = z.object({ planId: z.string().min(1).max(500) });
export const approveReply = z.object({
  approvedBy: z.string(),
  uncounted: z.string().optional().describe('Why it changes nothing, if that is so.'),
  approvals: approvals.optional().describe('With this one, where a number of people have to approve.'),
});

export type Plan = z.infer<typeof plan>;
export type ApproveReply = z.infer<typeof approveReply>;
