import * as z from 'zod';
import { duration, flag, localRef, manifestFields, passedOn, text } from './common.ts';

const sourceFields = {
  interval: duration('Time between fetches. Default: 1m.'),
  timeout: duration('How long one fetch may take. Default: 60s.'),
  ignore: text('Files to leave out, in .gitignore form. Where Flux fetches, it replaces the default exclusions.'),
  suspend: flag('Fetch no more, and keep the last revision.'),
  secretRef: localRef.describe('A Secret with the credentials.').optional(),
  provider: text('How to sign in. Only `generic` is supported.'),
  serviceAccountName: z.string().optional(),
  proxySecretRef: localRef.optional(),
};

const gitRepositorySpec = z.strictObject({
  ...sourceFields,
  url: z.string().regex(/^(https?|ssh|file):\/\/.+$/, 'must start with https://, http://, ssh:// or file://'),
  ref: z
    .strictObject({
      branch: text('A branch.'),
      tag: text('A tag. Wins over branch.'),
      semver: text('A range; the highest matching tag is used. Wins over tag.'),
      name: text('A full reference such as refs/heads/main. Wins over semver.'),
      commit: text('A commit. Wins over all others.'),
    })
    .optional(),
  recurseSubmodules: flag('Fetch submodules too.'),
  verify: passedOn.optional(),
  include: z.array(passedOn).optional(),
  sparseCheckout: z.array(z.string()).optional(),
});

const registryAndBucketFields = {
  ...sourceFields,
  insecure: flag('Use plain HTTP.'),
  certSecretRef: localRef.optional(),
};

const ociRepositorySpec = z.strictObject({
  ...registryAndBucketFields,
  url: z.string().regex(/^oci:\/\/.+$/, 'must start with oci://'),
  ref: z
    .strictObject({
      tag: text('A tag. Default: latest.'),
      semver: text('A range; the highest matching tag is used. Wins over tag.'),
      semverFilter: text('A regular expression that a tag must match to count for semver.'),
      digest: text('The digest of a manifest. Wins over all others.'),
    })
    .optional(),
  layerSelector: z
    .strictObject({
      mediaType: text('Use the first layer of this type. Default: the first layer.'),
      operation: z.enum(['extract', 'copy']).describe('With copy, no file of the layer is left out.').optional(),
    })
    .optional(),
  verify: passedOn.optional(),
});

const bucketSpec = z.strictObject({
  ...registryAndBucketFields,
  endpoint: z.string().min(1).describe('The host of the S3 server, with its port if it has one.'),
  bucketName: z.string().min(1).describe('The bucket.'),
  prefix: text('Fetch only the keys that start with this. It stays a part of each path.'),
  region: text('The region of the bucket. Default: what the server says.'),
  ignore: text('Objects to leave out, in .gitignore form.'),
  sts: passedOn.optional(),
});

export const gitRepositoryManifest = z.strictObject({ ...manifestFields, spec: gitRepositorySpec });
export const ociRepositoryManifest = z.strictObject({ ...manifestFields, spec: ociRepositorySpec });
export const bucketManifest = z.strictObject({ ...manifestFields, spec: bucketSpec });

export const sourceSpecs = { GitRepository: gitRepositorySpec, OCIRepository: ociRepositorySpec, Bucket: bucketSpec };

export type GitRepositorySpec = z.infer<typeof gitRepositorySpec>;
export type OciRepositorySpec = z.infer<typeof ociRepositorySpec>;
export type BucketSpec = z.infer<typeof bucketSpec>;

export type SourceDefinition =
  | { kind: 'GitRepository'; spec: GitRepositorySpec }
  | { kind: 'OCIRepository'; spec: OciRepositorySpec }
  | { kind: 'Bucket'; spec: BucketSpec };
