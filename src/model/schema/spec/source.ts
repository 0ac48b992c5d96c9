// Where the module is.
import * as z from 'zod';
import { text } from '../common.ts';
import { nameOf, otherNamespace } from './references.ts';

export const source = {
  sourceRef: z
    .strictObject({
      apiVersion: text("The source's API version."),
      kind: z
        .enum(['GitRepository', 'OCIRepository', 'Bucket', 'ExternalArtifact'])
        .describe("The source's kind. An ExternalArtifact needs a cluster with Flux."),
      name: nameOf('source'),
      namespace: otherNamespace,
    })
    .describe('The source that holds the module.')
    .optional(),
  path: text("The module's folder in the source. Without a sourceRef, it is relative to the manifest."),
  watchPaths: z
    .array(z.string().min(1))
    .describe('More files and folders that count as inputs, written like `path`. A pattern counts its whole folder.')
    .optional(),
};
