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
  proxySecretRef: localRef
    .describe('A Secret with the `address` of a proxy, and its `username` and `password` if it needs them.')
    .optional(),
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
  verify: z
    .strictObject({
      mode: z
        .enum(['HEAD', 'Tag', 'TagAndHEAD', 'head'])
        .describe('What has to be signed: the commit, the tag, or both. Default: HEAD.')
        .optional(),
      secretRef: localRef.describe(
        'A Secret with PGP public keys, and SSH public keys in entries that end in `.sshpub`.',
      ),
    })
    .describe('Use only revisions that a trusted key has signed.')
    .optional(),
  include: z
    .array(
      z.strictObject({
        repository: localRef.describe('A GitRepository in the same namespace.'),
        fromPath: text('The folder or file to take from it. Default: its root.'),
        toPath: text("Where that goes in this source. Default: the repository's name."),
      }),
    )
    .describe('Files to add from other sources.')
    .optional(),
  sparseCheckout: z.array(z.string()).describe('The only folders to keep. Default: all.').optional(),
});

const registryAndBucketFields = {
  ...sourceFields,
  insecure: flag('Use plain HTTP.'),
  certSecretRef: localRef
    .describe("A Secret with the server's CA in `ca.crt`, or a client certificate in `tls.crt` and `tls.key`, or both.")
    .optional(),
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
  verify: z
    .strictObject({
      provider: z.enum(['cosign', 'notation']).describe('Only `cosign`, the default, is supported.').optional(),
      secretRef: localRef.describe('A Secret with cosign public keys in entries that end in `.pub`.').optional(),
      matchOIDCIdentity: z.array(passedOn).optional(),
      trustedRootSecretRef: localRef.optional(),
    })
    .describe('Use only artifacts that a trusted key has signed.')
    .optional(),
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
