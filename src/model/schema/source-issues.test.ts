import { expect, test } from 'vitest';
import { formatIssue } from './issues.ts';
import { kinds } from './kinds.ts';

const specs = { GitRepository: { url: 'https://host/repo' }, OCIRepository: { url: 'oci://host/app' } };
const secretRef = { name: 'keys' };

function errorsOf(kind: keyof typeof specs, spec: object): string[] {
  const manifest = { apiVersion: '', kind, metadata: { name: 'a' }, spec: { ...specs[kind], ...spec } };
  return kinds[kind].read(manifest).errors.map(formatIssue);
}

test.each<[keyof typeof specs, object, RegExp]>([
  ['OCIRepository', { verify: { provider: 'cosign' } }, /^spec.verify: .*keyless verification, which is not supported/],
  ['OCIRepository', { verify: {} }, /keyless/],
  ['OCIRepository', { verify: { secretRef, matchOIDCIdentity: [{}] } }, /matchOIDCIdentity: is for keyless/],
  ['OCIRepository', { verify: { secretRef, trustedRootSecretRef: secretRef } }, /trustedRootSecretRef: is for keyless/],
  ['OCIRepository', { verify: { provider: 'notation', secretRef } }, /provider: is notation, which is not supported/],
  ['OCIRepository', { serviceAccountName: 'a' }, /serviceAccountName: is not supported/],
  ['GitRepository', { provider: 'github' }, /provider: is not supported/],
  ['GitRepository', { verify: { mode: 'HEAD' } }, /verify.secretRef/],
  ['GitRepository', { verify: { mode: 'tag', secretRef } }, /verify.mode/],
  ['GitRepository', { verify: { mode: 'Tag', secretRef } }, /verifies a tag/],
  ['GitRepository', { verify: { mode: 'TagAndHEAD', secretRef }, ref: { tag: 'v1', commit: 'a' } }, /verifies a tag/],
  ['GitRepository', { sparseCheckout: ['a', '../b'] }, /sparseCheckout\[1\]: must be a path inside/],
  ['GitRepository', { include: [{ repository: secretRef, toPath: 'a/../..' }] }, /include\[0\].toPath: must be/],
])('%s %j is refused', (kind, spec, message) => {
  expect(errorsOf(kind, spec)).toEqual([expect.stringMatching(message)]);
});

test.each([{ tag: 'v1' }, { semver: '1.x' }, { name: 'refs/tags/v1' }])('mode Tag goes with %j', (ref) => {
  expect(errorsOf('GitRepository', { verify: { mode: 'Tag', secretRef }, ref })).toEqual([]);
});
