import * as z from 'zod';
import { time } from './parts.ts';

const address = z.string().min(1).max(4000);

export const recovery = z.object({
  lost: z.array(z.object({ address: z.string(), importing: z.boolean().describe('The next plan imports it.') })),
  omittedLost: z.int().describe('How many more are lost.'),
  lockId: z.string().optional().describe('The lock that it waits for.'),
  mismatch: z
    .object({ id: z.string(), kind: z.enum(['changed', 'unsaved']), message: z.string() })
    .optional()
    .describe('The backend does not hold the state that is expected.'),
  snapshots: z.array(
    z.object({
      number: z.int(),
      takenAt: time,
      lineage: z.string(),
      serial: z.number(),
      resources: z.int().optional(),
      note: z.string(),
    }),
  ),
  commands: z
    .array(
      z.object({
        type: z.string(),
        by: z.string().optional().describe('On a cluster, nothing has checked this name.'),
        at: time.optional(),
        done: z.boolean(),
        message: z.string(),
      }),
    )
    .describe('The last 20 state commands, newest first.'),
  openCommand: z.string().optional().describe('The token of a command that has no reply yet.'),
  reply: z
    .object({ token: z.string(), done: z.boolean(), message: z.string() })
    .optional()
    .describe('The reply to the last command.'),
});

export const importRequest = z.object({ address, id: z.string().min(1).max(4000) });
export const forgetRequest = z.object({ address });
export const unlockRequest = z.object({ lockId: z.string().min(1).max(500) });
export const acceptRequest = z.object({ id: z.string().max(100).describe('That of the `mismatch`.') });
export const restoreRequest = z.object({ snapshot: z.int().min(0), force: z.boolean().optional() });

export type Recovery = z.infer<typeof recovery>;
