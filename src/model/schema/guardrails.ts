import * as z from 'zod';
import { flag, namespaceName, text } from './common.ts';
import { hooks } from './hooks.ts';
import type { FieldIssue, FieldPath } from './issues.ts';

export const weekdays = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'] as const;

const patterns = z.array(z.string().min(1).max(500)).max(200);
const time = z.string().regex(/^(([01]\d|2[0-3]):[0-5]\d|24:00)$/, 'must be a time such as "09:00"');

const window = z.strictObject({
  days: z.array(z.enum(weekdays)).min(1).describe('The days on which it opens. Default: every day.').optional(),
  start: time.describe('When it opens.'),
  end: time.describe('When it closes: on the next day, unless this is later than `start`.'),
  timeZone: text('Such as `Europe/Berlin`. Default: UTC.'),
});

export const guardrails = z.strictObject({
  holdDestructive: flag(
    'A plan that destroys, replaces or forgets anything waits for approval of its ID, even under `auto`.',
  ),
  holdDrift: flag('A plan that repairs drift waits for approval of its ID, even under `auto`.'),
  protect: patterns
    .describe('Address patterns. A plan that destroys, replaces or forgets a match cannot be applied.')
    .optional(),
  rules: z
    .array(
      z.strictObject({
        name: z.string().min(1).max(100).describe('Names the rule in its verdict.'),
        when: z
          .string()
          .min(1)
          .max(10_000)
          .describe("CEL over the plan's JSON. If it cannot be evaluated, the plan is held."),
        action: z
          .enum(['deny', 'hold', 'warn'])
          .describe(
            'If it is true: the plan cannot be applied, waits for approval of its ID, or only shows the message.',
          ),
        message: z.string().max(1000).describe('Shown with the verdict.').optional(),
      }),
    )
    .max(50)
    .describe('Checks of each plan with changes.')
    .optional(),
  windows: z.array(window).max(50).describe('When an apply may start. Default: at any time.').optional(),
  approvals: z.int().min(0).max(20).describe('How many different signed-in people must approve each plan.').optional(),
  ignoreDrift: patterns.describe('Address or attribute patterns. Drift in nothing but these is not drift.').optional(),
});

const imposed = guardrails.extend({ hooks });

/** The file that `--guardrails` names. */
export const operatorGuardrails = z.strictObject({
  all: imposed.optional(),
  namespaces: z.record(namespaceName, imposed).optional(),
});

export type Guardrails = z.infer<typeof guardrails>;
export type Imposed = z.infer<typeof imposed>;
export type Window = z.infer<typeof window>;
export type OperatorGuardrails = z.infer<typeof operatorGuardrails>;

export function guardrailIssues({ windows = [] }: Guardrails, at: FieldPath): FieldIssue[] {
  return windows.flatMap(({ timeZone }, index) => {
    try {
      new Date(0).toLocaleString('en', { timeZone });
      return [];
    } catch {
      return { path: [...at, 'windows', index, 'timeZone'], message: 'must be a time zone such as Europe/Berlin' };
    }
  });
}
