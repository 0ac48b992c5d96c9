import * as z from 'zod';
import { durationPattern } from '../../support/time.ts';

export const text = (description: string) => z.string().describe(description).optional();
export const flag = (description: string) => z.boolean().describe(description).optional();
export const stringMap = (description: string) => z.record(z.string(), z.string()).describe(description).optional();

/** A part of the Kubernetes API that is passed on as it is; the API server checks it. */
export const passedOn = z.record(z.string(), z.unknown());

const durationHint = 'must be a duration such as 30s, 10m or 1h30m';
export const duration = (description: string) =>
  z.string(durationHint).regex(durationPattern, durationHint).describe(description).optional();

export const objectName = z
  .string()
  .max(253)
  .regex(
    /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
    'must be lower-case letters, digits, "-" and ".", and start and end with a letter or digit',
  );

export const namespaceName = z
  .string()
  .max(63)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 'must be lower-case letters, digits and "-"');

export const localRef = z.strictObject({ name: objectName });

const serverFields = [
  'uid',
  'resourceVersion',
  'generation',
  'generateName',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'finalizers',
  'ownerReferences',
  'managedFields',
  'selfLink',
] as const;

const metadata = z.strictObject({
  // Present in what `kubectl get -o yaml` prints.
  ...Object.fromEntries(serverFields.map((field) => [field, z.unknown().optional()])),
  name: objectName,
  namespace: namespaceName.optional(),
  labels: stringMap('Labels.'),
  annotations: stringMap('Annotations.'),
});

export const manifestFields = { apiVersion: z.string(), kind: z.string(), metadata, status: z.unknown().optional() };
