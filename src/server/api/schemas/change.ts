// What changes in one resource of a plan.
import * as z from 'zod';
import { action } from './parts.ts';

const value = z.union([
  z.object({ text: z.string().describe('JSON text.') }),
  z.object({ hidden: z.enum(['sensitive', 'unknown']) }),
]);

export const change = z.object({
  address: z.string(),
  action,
  movedFrom: z.string().optional(),
  reason: z.string().optional(),
  attributes: z.array(
    z.object({ path: z.string(), before: value.optional(), after: value.optional(), forces: z.boolean().optional() }),
  ),
  omitted: z.int().optional().describe('How many more attributes change.'),
});
