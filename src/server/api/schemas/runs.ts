import * as z from 'zod';
import {
  approvedVia,
  approvers,
  causeKind,
  counts,
  listOf,
  partial,
  runResult,
  strings,
  superseded,
  time,
  verdicts,
} from './parts.ts';

export const run = z.object({
  number: z.int(),
  result: runResult,
  cause: z.object({ kind: causeKind, changed: strings }),
  revision: z.string(),
  includedRevisions: z.record(z.string(), z.string()).optional(),
  fingerprint: z.string(),
  planId: z.string().optional(),
  destroy: z.boolean(),
  partial: partial.optional(),
  superseded: superseded.optional(),
  counts: counts.optional(),
  approvedBy: z.string().optional(),
  approvedVia: approvedVia.optional(),
  rollout: z.string().optional(),
  approvers,
  applyStartedAt: time.optional(),
  appliedAt: time.optional(),
  firstApply: z.boolean().optional().describe('The object had begun no apply before.'),
  cancelledBy: z.string().optional().describe('On a cluster, nothing has checked this name.'),
  cancelledAt: time.optional(),
  repeats: z
    .object({ count: z.int(), firstRun: z.int(), firstAt: time })
    .optional()
    .describe('It stands for the same failure this many times.'),
  error: z.object({ reason: z.string(), message: z.string() }).optional(),
  startedAt: time,
  finishedAt: time.optional(),
  timingsMs: z.record(z.string(), z.number()).describe('By phase.'),
  guardrails: verdicts,
  hold: z.string().optional().describe('Why its plan needed approval by ID even under `auto`.'),
  warnings: strings,
});
export const runList = listOf(run).extend({
  truncated: z.boolean().optional().describe('Set if older runs are no longer kept.'),
  omitted: z.int().optional().describe('How many.'),
});
export const jobTitle = z.object({
  job: z.string(),
  run: z.int().optional(),
  phase: z.enum(['plan', 'apply', 'state', 'check']).describe('`check`: a plan that found nothing new.'),
});
export const runLog = listOf(z.object({ job: z.string(), line: z.string() })).extend({
  run: z.int().describe('Another than was asked for, if this one stands for a repeated failure.'),
  jobs: z.array(jobTitle),
  omittedJobs: z.int().optional().describe('How many jobs, none of which began an apply, no longer have a log.'),
});

export const linesEvent = z.object({ job: z.string(), lines: strings });

export type RunItem = z.infer<typeof run>;
export type RunList = z.infer<typeof runList>;
export type JobTitle = z.infer<typeof jobTitle>;
export type RunLog = z.infer<typeof runLog>;
export type LinesEvent = z.infer<typeof linesEvent>;
