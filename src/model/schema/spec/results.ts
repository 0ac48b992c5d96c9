// Who gets to see, or to check, what a run has made.
import * as z from 'zod';
import { duration, flag, stringMap, text } from '../common.ts';
import { nameOf } from './references.ts';

export const results = {
  writeOutputsToSecret: z
    .strictObject({
      name: nameOf('Secret'),
      labels: stringMap('Labels of the Secret.'),
      annotations: stringMap('Annotations of the Secret.'),
      outputs: z.array(z.string().min(1)).describe('`output` or `output:key`. Default: all outputs.').optional(),
    })
    .describe("A Secret to keep equal to the module's outputs.")
    .optional(),
  storeReadablePlan: z
    .enum(['none', 'json', 'human'])
    .describe('On a cluster, also store the plan where tfctl reads it. `nigari show plan` always works.')
    .optional(),
  notifications: z
    .array(
      z.strictObject({
        type: z.enum(['webhook', 'slack']).describe('Signed JSON, or a message for an incoming webhook of Slack.'),
        secretRef: z
          .strictObject({ name: nameOf('Secret') })
          .describe('A Secret with the `url`. For `webhook`, also the `secret` to sign with.'),
        events: z
          .array(z.enum(['waiting', 'drifted', 'failed', 'applied', 'check-failed']))
          .describe('What to tell of. Default: all.')
          .optional(),
      }),
    )
    .max(10)
    .describe('Who is told of each change, once.')
    .optional(),
  enableInventory: flag('List the managed resources in status.'),
  healthChecks: z
    .array(
      z.strictObject({
        name: z.string().describe('Names the check in messages.'),
        type: z
          .enum(['tcp', 'http'])
          .describe('`tcp` connects to `address`. `http` gets `url`, and passes on a status from 200 to 399.'),
        url: text('For `http`. A `${{ }}` template over the outputs.'),
        address: text('For `tcp`: host and port. A `${{ }}` template over the outputs.'),
        timeout: duration('How long the check may take. Default: 20s.'),
      }),
    )
    .describe('Checks that run after an apply, and again while they fail.')
    .optional(),
  webhooks: z
    .array(
      z.strictObject({
        stage: z
          .enum(['post-planning'])
          .describe('When it is called. There is one stage, which is the default.')
          .optional(),
        enabled: flag('Call it. Default: true.'),
        url: z.string().describe('Gets a POST of JSON, and must answer with 200.'),
        payloadType: text('What is sent: `SpecAndPlan`, `SpecOnly` or `PlanOnly`. Default: SpecAndPlan.'),
        errorMessageTemplate: text('The message when the test fails: a `${{ }}` template over the reply.'),
        testExpression: text('A `${{ }}` template over the reply. `true` or `yes` passes.'),
      }),
    )
    .describe('Services, such as a policy server, that must accept a plan. They are called for plans with changes.')
    .optional(),
};
