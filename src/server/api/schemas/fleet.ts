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
  ready: z.boolean().describe('Whether its Ready condition is true, suspended or not.'),
  waitsForApproval: z.boolean().optional(),
  unwatched: z.boolean().optional().describe('No controller runs it, so its status is as the last one left it.'),
  path: z.string().optional(),
  set: z.string().optional().describe('The TerraformSet that keeps it.'),
  labels: z.record(z.string(), z.string()).optional(),
  version: z.string().describe('Changes whenever the object or its records do.'),
});
export const manifestFault = z.object({
  file: z.string(),
  line: z.int(),
  object: z.string().optional(),
  message: z.string(),
});
export const fleetEvent = listOf(fleetItem).extend({
  yours: strings.describe('Those of the items that wait for an approval which you can give, each as namespace/name.'),
  faults: z.array(manifestFault).optional().describe('All errors in manifest files, whenever they have changed.'),
});
export const changeEvent = fleetEvent.extend({ removed: strings.describe('Each as namespace/name.') });

export type FleetItem = z.infer<typeof fleetItem>;
export type ManifestFault = z.infer<typeof manifestFault>;
export type FleetEvent = z.infer<typeof fleetEvent>;
export type ChangeEvent = z.infer<typeof changeEvent>;
