import * as z from 'zod';
import { duration, flag, localRef, manifestFields, passedOn, text } from './common.ts';

const sourceFields = {
  interval: duration('Time between fetches. Default: 1m.'),
  timeout: duration('How long one fetch may take. Default: 60s.'),
  ignore: text('Files to leave out, in .gitignore form. Replaces the default exclusions.'),
  suspend: flag('Fetch no more, and keep the last revision.'),
  secretRef: localRef.describe('A Secret with the credentials.').optional(),
  provider: text('How to sign in. Only `generic` is supported.'),
  serviceAccountName: z.string().optional(),
  proxySecretRef: localRef.optional(),
};

export const gitRepositorySpec = z.strictObject({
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

export const gitRepositoryManifest = z.strictObject({ ...manifestFields, spec: gitRepositorySpec });

export type GitRepositorySpec = z.infer<typeof gitRepositorySpec>;

export type SourceDefinition = { kind: 'GitRepository'; spec: GitRepositorySpec };
