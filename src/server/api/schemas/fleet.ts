import * as z from 'zod';
import { standings } from '../../../plan/status/classify.ts';
import { listOf, strings, time } from './parts.ts';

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

export type FleetItem = z.infer<typeof fleetItem>;
export type FleetEvent = z.infer<typeof fleetEvent>;
export type ChangeEvent = z.infer<typeof changeEvent>;
