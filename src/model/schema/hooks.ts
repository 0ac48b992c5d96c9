import * as z from 'zod';
import { parseDuration } from '../../support/time.ts';
import { duration } from './common.ts';
import type { FieldIssue, FieldPath } from './issues.ts';

const hookStages = ['before-init', 'after-plan', 'before-apply', 'after-apply'] as const;

const hook = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z0-9][A-Za-z0-9 ._-]{0,99}$/, 'must be up to 100 letters, digits, spaces, ".", "_" and "-"')
    .describe('Names the hook in logs and with its report.'),
  stage: z.enum(hookStages).describe('When it runs.'),
  command: z
    .array(z.string().max(20_000))
    .min(1)
    .max(200)
    .describe("The program and its arguments. It runs in the module's folder, without a shell."),
  timeout: duration('When it is ended, with all that it has started. Default: 5m.'),
  onFailure: z
    .enum(['deny', 'hold', 'warn'])
    .describe('If it fails: nothing is applied, a person has to approve, or there is only a warning. Default: deny.')
    .optional(),
});

export const hooks = z.array(hook).max(20).describe('Commands that the runner runs around the engine.').optional();

export type Hook = z.infer<typeof hook>;

export const hookIssues = (list: Hook[] = [], at: FieldPath): FieldIssue[] =>
  list.flatMap(({ name, stage, command, timeout }, index) => {
    const issue = (field: string, message: string) => ({ path: [...at, 'hooks', index, field], message });
    if (list.slice(0, index).some((other) => other.name === name && other.stage === stage))
      return issue('name', 'is used twice in this stage');
    if (!command[0] || command.some((word) => word.includes('\0')))
      return issue('command', 'must start with a program, and hold no NUL character');
    return parseDuration(timeout) === 0 ? issue('timeout', 'must be more than zero') : [];
  });
