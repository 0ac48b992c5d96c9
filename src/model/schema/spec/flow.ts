// When an object is planned, applied and tried again.
import * as z from 'zod';
import { duration, flag, text } from '../common.ts';
import { guardrails } from '../guardrails.ts';
import { nameOf, otherNamespace } from './references.ts';

export const flow = {
  interval: duration('Time between drift checks. Default: 10m.'),
  approvePlan: text(
    'A plan ID to apply that plan, `auto` to apply every plan, `merged` to apply what a merged pull request showed, `disable` to only report. Empty waits.',
  ),
  planOnly: flag('Plan, and never apply.'),
  suspend: flag('Start no new work.'),
  force: flag('Plan at every interval and apply without approval. planOnly and `approvePlan: disable` still hold.'),
  destroy: flag('Plan to destroy everything. The plan needs approval like any other, and dependants go first.'),
  destroyResourcesOnDeletion: flag('Destroy the resources when the object is deleted from a cluster.'),
  disableDriftDetection: flag('Plan only when an input changes, or on replan.'),
  refreshBeforeApply: flag('Plan again just before the apply, and go on only if the plan is the same.'),
  guardrails: guardrails
    .describe('Limits on what is applied, and when. They hold for every way of approving.')
    .optional(),
  dependsOn: z
    .array(z.strictObject({ name: nameOf('Terraform object'), namespace: otherNamespace }))
    .describe('Terraform objects that must be ready first. While their plans wait, this one is previewed.')
    .optional(),
};

export const retry = {
  retryInterval: duration(
    'Time before a failure is tried again. Default: 15s, doubling up to `interval` or 10m unless `retryStrategy` is set.',
  ),
  retryStrategy: z
    .enum(['StaticInterval', 'ExponentialBackoff'])
    .describe('ExponentialBackoff doubles the wait after each failure.')
    .optional(),
  maxRetryInterval: duration('The longest wait under ExponentialBackoff. Default: 24h.'),
  remediation: z
    .strictObject({ retries: z.int().describe('Stop after this many failures in a row. Negative: never.').optional() })
    .describe('When to give up retrying.')
    .optional(),
  timeouts: z
    .strictObject({
      plan: duration('For a plan with its `init`. Default: 1h.'),
      apply: duration('For an apply. Default: none.'),
    })
    .describe('When to interrupt the engine. It then gets all the time it needs to save state. `0s` means never.')
    .optional(),
};
