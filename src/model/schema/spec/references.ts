// How a spec names other objects, and their keys.
import * as z from 'zod';
import { flag, namespaceName, objectName, passedOn, text } from '../common.ts';

export const dataKind = z.enum(['Secret', 'ConfigMap']).describe('The kind of the object to read.');
export const nameOf = (what: string) => objectName.describe(`The name of the ${what}.`);
export const dataName = nameOf('Secret or ConfigMap');
export const otherNamespace = namespaceName
  .describe("Its namespace. Default: this object's. Another one needs --allow-cross-namespace-refs.")
  .optional();
export const optionalRef = flag('Go on without it if it does not exist.');
const keyRef = z.strictObject({
  name: dataName,
  key: z.string().min(1).describe('The key to read.'),
  optional: optionalRef,
});
export const wholeRef = z.strictObject({ name: dataName, optional: optionalRef });

export const valueFrom = z
  .strictObject({
    secretKeyRef: keyRef.describe('A key of a Secret.').optional(),
    configMapKeyRef: keyRef.describe('A key of a ConfigMap.').optional(),
    fieldRef: z
      .strictObject({
        apiVersion: text('The API version that `fieldPath` is written for.'),
        fieldPath: z.string().describe('The field, such as `metadata.namespace`.'),
      })
      .describe("A field of the runner pod, as in a container's `env`.")
      .optional(),
    resourceFieldRef: passedOn
      .describe("A resource limit or request of the runner, as in a container's `env`.")
      .optional(),
    fileKeyRef: z
      .strictObject({
        volumeName: z.string().min(1).describe('An emptyDir volume of the runner pod.'),
        path: z.string().min(1).describe('The file in that volume.'),
        key: z.string().min(1).describe('The key to read.'),
        optional: optionalRef,
      })
      .describe('A key of an env file that an init container writes. The cluster needs the feature gate EnvFiles.')
      .optional(),
  })
  .describe('Where to read the value.');

export type ValueFrom = z.infer<typeof valueFrom>;
