import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memberName } from './names.ts';

const [folder, set] = [{ name: 'x', folderName: 'My Infra' }, { name: 'infra' }];

test.each([
  [folder, 'live/dev/net', '', 'live-dev-net'],
  [folder, '', '', 'my-infra'],
  [folder, '_global/Zürich DNS', '', 'global-zurich-dns'],
  [folder, 'live/.terragrunt-stack/vpc', '', 'live-vpc'],
  [set, 'live/app', 'eu', 'infra-live-app-eu'],
  [set, '', '', 'infra'],
])('%j names %j', (owner, path, variant, name) => expect(memberName(owner, path, variant)).toBe(name));

// Objects are found by name, so this must never change.
test('a long name keeps its start and its end', () => {
  const path = 'accounts/production/eu-central-1/shared-services/networking/transit-gateway';
  expect(memberName(set, path)).toMatchInlineSnapshot(
    `"infra-accounts-production-500d94b2-networking-transit-gateway"`,
  );
});

test('every name fits Kubernetes', () => {
  fc.assert(
    fc.property(
      fc.array(fc.string({ unit: 'grapheme', maxLength: 40 })),
      fc.constantFrom(folder, set),
      (names, owner) => {
        expect(memberName(owner, names.join('/'))).toMatch(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/);
      },
    ),
  );
});

test('paths that differ only in a part that the name leaves out get different names', () => {
  const long = (middle) => `${'a'.repeat(40)}/${middle}/${'z'.repeat(40)}`;
  const names = [long('one'), long('two'), 'live/東京', 'live/大阪'].map((path) => memberName(set, path));
  expect(new Set(names).size).toBe(4);
});
