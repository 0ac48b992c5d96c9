// What Flux's sources may ask for but nigari cannot honour where it does the fetching.
import { type FieldIssue, type FieldPath, issueIf } from './issues.ts';
import type { GitRepositorySpec, OciRepositorySpec, SourceDefinition } from './sources.ts';

const unsupported = 'is not supported where nigari fetches the source itself';
const useKeys = 'Sign with a cosign key, and name its Secret in spec.verify.secretRef';

/** For the embedded home. */
export const externalArtifactAdvice =
  'spec.sourceRef: an ExternalArtifact exists only on a cluster with Flux. Here, name a GitRepository, OCIRepository or Bucket.';

export function sourceIssues({ kind, spec }: SourceDefinition): FieldIssue[] {
  return [
    ...issueIf(spec.serviceAccountName, ['serviceAccountName'], unsupported),
    ...issueIf(kind === 'Bucket' && spec.sts, ['sts'], unsupported),
    ...issueIf((spec.provider ?? 'generic') !== 'generic', ['provider'], unsupported),
    ...(kind === 'GitRepository' ? gitIssues(spec) : []),
    ...(kind === 'OCIRepository' && spec.verify ? cosignIssues(spec.verify) : []),
  ];
}

function gitIssues({ verify, ref = {}, include = [], sparseCheckout = [] }: GitRepositorySpec): FieldIssue[] {
  const inside = (path: string | undefined, at: FieldPath) =>
    issueIf(path?.split('/').includes('..'), at, 'must be a path inside the repository, without ".."');
  const followsTag = !ref.commit && (ref.name ? ref.name.startsWith('refs/tags/') : ref.semver || ref.tag);
  return [
    ...issueIf(
      verify?.mode?.startsWith('Tag') && !followsTag,
      ['verify', 'mode'],
      'verifies a tag, so spec.ref must choose one by tag, semver or name',
    ),
    ...sparseCheckout.flatMap((path, index) => inside(path, ['sparseCheckout', index])),
    ...include.flatMap(({ fromPath, toPath }, index) => [
      ...inside(fromPath, ['include', index, 'fromPath']),
      ...inside(toPath, ['include', index, 'toPath']),
    ]),
  ];
}

function cosignIssues(verify: NonNullable<OciRepositorySpec['verify']>): FieldIssue[] {
  if (verify.provider === 'notation') {
    return issueIf(true, ['verify', 'provider'], `is notation, which ${unsupported}. ${useKeys}`);
  }
  const keyless = `keyless verification, which ${unsupported}. ${useKeys}`;
  const issues = [
    ...issueIf(verify.matchOIDCIdentity?.length, ['verify', 'matchOIDCIdentity'], `is for ${keyless}`),
    ...issueIf(verify.trustedRootSecretRef, ['verify', 'trustedRootSecretRef'], `is for ${keyless}`),
  ];
  return issues.length ? issues : issueIf(!verify.secretRef, ['verify'], `has no secretRef, so it asks for ${keyless}`);
}
