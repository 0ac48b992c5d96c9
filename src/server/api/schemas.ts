// The shapes of the JSON API. They give the OpenAPI file, and the types that the routes and the console share.
import * as z from 'zod';
import type { Resource } from '../../client/client.ts';
import { standings } from '../../plan/status/classify.ts';

const time = z.string().meta({ format: 'date-time' });
const strings = z.array(z.string());
const listOf = <T extends z.ZodType>(item: T) => z.object({ items: z.array(item) });

const action = z.enum(['create', 'update', 'replace', 'delete', 'read', 'import', 'move', 'forget', 'output']);
const counts = z.partialRecord(action, z.int());
const causeKind = z.enum(['first', 'inputs', 'drift', 'retry', 'partial', 'rest']);
const partial = z.object({ targets: strings, replace: strings }).describe('The scope of a partial plan.');
const superseded = z
  .object({ run: z.int(), planId: z.string(), differences: strings })
  .describe('The plan that waited before, and what differs between the two.');
const truth = z.enum(['True', 'False', 'Unknown']);
const verdicts = z.array(z.object({ name: z.string(), action: z.enum(['deny', 'hold', 'warn']), message: z.string() }));
const approvals = z.object({ required: z.int(), by: strings });

export const errorReply = z.object({ error: z.string() });
export const messageReply = z.object({ message: z.string() });
export const openApi = z.looseObject({ openapi: z.string() });
export const session = z.object({ user: z.string(), home: z.enum(['embedded', 'kubernetes']) });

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

export const fleetItem = z.object({
  namespace: z.string(),
  name: z.string(),
  standing: z.enum(standings),
  reason: z.string(),
  message: z.string().max(200),
  revision: z.string().optional(),
  planId: z.string().optional().describe('The waiting plan.'),
  since: time.optional(),
  dependsOn: strings.describe('Each as namespace/name.'),
  version: z.string().describe('Changes whenever the object or its records do.'),
});
export const fleetEvent = listOf(fleetItem);
export const changeEvent = fleetEvent.extend({ removed: strings.describe('Each as namespace/name.') });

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
  next: strings.describe('Commands to run.'),
});

export const overview = z.object({
  resource,
  explanation,
  waitingPlan: z.string().optional(),
  running: z.object({ kind: z.enum(['plan', 'apply', 'state']), job: z.string(), startedAt: time }).optional(),
  previews: z.array(
    z.object({
      pull: z.int(),
      commit: z.string(),
      counts: counts.optional(),
      error: z.string().optional(),
      certainty: z.enum(['exact', 'partial', 'deferred']).optional(),
    }),
  ),
  can: z.object({ approve: z.boolean(), edit: z.boolean(), readPlans: z.boolean() }),
});

const approvedVia = z.enum(['auto', 'spec', 'command', 'merge', 'rollout']);
const runResult = z.enum(['pending', 'applying', 'applied', 'failed', 'superseded']);

export const run = z.object({
  number: z.int(),
  result: runResult,
  cause: z.object({ kind: causeKind, changed: strings }),
  revision: z.string(),
  fingerprint: z.string(),
  planId: z.string().optional(),
  destroy: z.boolean(),
  partial: partial.optional(),
  superseded: superseded.optional(),
  counts: counts.optional(),
  approvedBy: z.string().optional(),
  approvedVia: approvedVia.optional(),
  rollout: z.string().optional(),
  approvers: z.array(z.object({ by: z.string(), via: approvedVia, at: time.optional() })),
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
export const runLog = listOf(z.object({ job: z.string(), line: z.string() })).extend({
  run: z.int().describe('Another than was asked for, if this one stands for a repeated failure.'),
  omittedJobs: z.int().optional().describe('How many jobs, none of which began an apply, no longer have a log.'),
});

const value = z.union([
  z.object({ text: z.string().describe('JSON text.') }),
  z.object({ hidden: z.enum(['sensitive', 'unknown']) }),
]);

const change = z.object({
  address: z.string(),
  action,
  movedFrom: z.string().optional(),
  reason: z.string().optional(),
  attributes: z.array(
    z.object({ path: z.string(), before: value.optional(), after: value.optional(), forces: z.boolean().optional() }),
  ),
  omitted: z.int().optional().describe('How many more attributes change.'),
});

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

export const outputList = listOf(
  z.object({
    name: z.string(),
    sensitive: z.boolean(),
    value: z.string().optional().describe('JSON text. Never given for a sensitive output.'),
  }),
);
export const addressList = listOf(z.object({ address: z.string() })).extend({ asOf: time.optional() });
export const linesEvent = z.object({ job: z.string(), lines: strings });

export const approveRequest = z.object({ planId: z.string().min(1).max(500) });
export const approveReply = z.object({
  approvedBy: z.string(),
  approvals: approvals.optional().describe('With this one, where a number of people have to approve.'),
});

export type { Resource };
export type MessageReply = z.infer<typeof messageReply>;
export type Session = z.infer<typeof session>;
export type FleetItem = z.infer<typeof fleetItem>;
export type FleetEvent = z.infer<typeof fleetEvent>;
export type ChangeEvent = z.infer<typeof changeEvent>;
export type Overview = Omit<z.infer<typeof overview>, 'resource'> & { resource: Resource };
export type RunItem = z.infer<typeof run>;
export type RunList = z.infer<typeof runList>;
export type RunLog = z.infer<typeof runLog>;
export type Plan = z.infer<typeof plan>;
export type OutputList = z.infer<typeof outputList>;
export type AddressList = z.infer<typeof addressList>;
export type LinesEvent = z.infer<typeof linesEvent>;
export type ApproveReply = z.infer<typeof approveReply>;
