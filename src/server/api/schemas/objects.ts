import * as z from 'zod';
import type { Resource } from '../../../client/client.ts';
import {
  approvals,
  causeKind,
  certainty,
  counts,
  listOf,
  partial,
  strings,
  superseded,
  time,
  truth,
  verdicts,
} from './parts.ts';
import { jobTitle } from './runs.ts';

export const resource = z
  .looseObject({
    apiVersion: z.string(),
    kind: z.literal('Terraform'),
    metadata: z.looseObject({ namespace: z.string(), name: z.string(), generation: z.int() }),
    spec: z.looseObject({}),
    status: z.looseObject({}).optional(),
  })
  .describe('A Terraform object. `nigari schema` prints the whole schema.');
export const resourceList = listOf(resource);

export const explanation = z.object({
  namespace: z.string(),
  name: z.string(),
  ready: truth,
  reason: z.string(),
  message: z.string(),
  cause: causeKind.optional(),
  changed: strings.describe('The inputs that changed.'),
  planId: z.string().optional(),
  changes: z.string().optional(),
  revision: z.string().optional(),
  why: z.string(),
  partial: partial.optional(),
  superseded: superseded.optional(),
  wholeSource: z.string().optional().describe('Why every file of the source counts as an input.'),
  failedChecks: z.array(z.object({ address: z.string(), message: z.string() })),
  holds: strings.describe('Why the waiting plan needs approval by ID even under `auto`.'),
  warnings: strings.describe('Those of the last plan.'),
  guardrails: verdicts,
  approvals: approvals.optional(),
  uncounted: strings.describe('The approvals that do not count for the waiting plan, each with the reason.'),
  next: strings.describe('Commands to run.'),
});

export const checks = z.object({
  failedChecks: explanation.shape.failedChecks,
  failingSince: time.optional(),
  failedHooks: z.array(verdicts.element.extend({ after: z.enum(['plan', 'apply']) })),
  unhealthy: z.string().optional().describe('Why its health checks fail.'),
  reportedRun: z.int().optional().describe('Its last run, if hooks have written about the plan of that.'),
});

const replan = z.object({
  token: z.string(),
  state: z.enum(['queued', 'planning', 'changes', 'no-changes', 'error']),
  message: z.string().optional(),
  planId: z.string().optional(),
  counts: counts.optional(),
  outdated: z.boolean().optional().describe('Something else has happened to the object since.'),
});

export const overview = z.object({
  resource,
  explanation,
  waitingPlan: z.string().optional(),
  running: z.object({ kind: z.enum(['plan', 'apply', 'state']), job: z.string(), startedAt: time }).optional(),
  watched: z.boolean().describe('Whether a controller runs it.'),
  replan: replan.optional().describe('The last request for a new plan, with its answer.'),
  jobs: z.array(jobTitle).describe('The jobs of its live log.'),
  checks,
  previews: z.array(
    z.object({
      pull: z.int(),
      commit: z.string(),
      counts: counts.optional(),
      error: z.string().optional(),
      certainty: certainty.optional(),
    }),
  ),
  can: z.object({ approve: z.boolean(), edit: z.boolean(), readPlans: z.boolean() }),
});

export const outputList = listOf(
  z.object({
    name: z.string(),
    sensitive: z.boolean(),
    value: z.string().optional().describe('JSON text. Never given for a sensitive output.'),
  }),
);
export const addressList = listOf(z.object({ address: z.string() })).extend({ asOf: time.optional() });

export type { Resource };
export type Overview = Omit<z.infer<typeof overview>, 'resource'> & { resource: Resource };
export type Checks = z.infer<typeof checks>;
export type OutputList = z.infer<typeof outputList>;
export type AddressList = z.infer<typeof addressList>;
