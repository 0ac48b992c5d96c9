import fc from 'fast-check';
import { expect, test } from 'vitest';
import { factsOf, waiting } from '../../../test/support/facts.ts';
import { identifiersOf } from '../../engine/formats/identifiers.ts';
import { toIndexBlob } from '../../model/records/resources.ts';
import { identityOf, packIdentities, unpackIdentities } from './identity.ts';
import { sharedResources, sharingHold } from './shared.ts';

const arn = 'arn:aws:iam::123456789012:role/app';
const azure = '/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/';

test.each([
  ['an ARN', ['aws_iam_role', 'hashicorp/aws', 'app', arn], true],
  ['an ID that is an ARN', ['aws_iam_policy', 'hashicorp/aws', arn], true],
  ['an Azure ID', ['azurerm_resource_group', 'hashicorp/azurerm', `${azure}a`], true],
  ['a Google ID', ['google_compute_network', 'hashicorp/google', 'projects/p/global/networks/n'], true],
  ['a name', ['kubernetes_namespace', 'hashicorp/kubernetes', 'web'], false],
  ['a random ID', ['random_id', 'hashicorp/random', 'abc'], undefined],
  ['an ARN that was made up', ['terraform_data', 'builtin/terraform', arn], undefined],
  ['a hash of content', ['local_file', 'hashicorp/local', 'da39a3ee'], undefined],
  ['a placeholder', ['some_setting', 'some/provider', '-'], undefined],
  ['a sensitive ID', ['aws_iam_access_key', 'hashicorp/aws', ''], undefined],
])('whether %s is unique', (_, entry, unique) => expect(identityOf(['a.b', ...entry])?.unique).toBe(unique));

const role = (address, id = 'app', name = arn) => [address, 'aws_iam_role', 'hashicorp/aws', id, name];
const index = (...resources) => toIndexBlob(resources);

test.each([
  ['destroys it', role('r.a'), { address: 'r.a', action: 'delete' }, 1],
  ['replaces it under another address', role('r.a'), { address: 'r.new', movedFrom: 'r.a', action: 'replace' }, 1],
  ['forgets it', role('r.a'), { address: 'r.a', action: 'forget' }, 0],
  ['changes it', role('r.a'), { address: 'r.a', action: 'update' }, 0],
  [
    'destroys one of the same name in another account',
    role('r.a', 'app', `${arn}2`),
    { address: 'r.a', action: 'delete' },
    0,
  ],
])('holds on a plan that %s', (_, own, change, holds) => {
  const shared = sharedResources({ index: index(own), changes: Buffer.from(JSON.stringify([change])) }, [
    { name: 'other', index: index(role('r.b')) },
  ]);
  expect(sharingHold(factsOf().object, waiting(), shared)).toHaveLength(holds);
});

test('two indexes have a packed identity in common exactly if they share a resource', () => {
  const resources = fc.array(
    fc.tuple(
      fc.constant('a.b'),
      fc.constantFrom('t', 'u'),
      fc.constantFrom('x/y', 'hashicorp/null'),
      fc.constantFrom('1', '2', ''),
    ),
  );
  fc.assert(
    fc.property(resources, resources, (own, theirs) => {
      const [a, b] = [own, theirs].map((each) => unpackIdentities(packIdentities(each)));
      const shared = sharedResources({ index: index(...own) }, [{ name: 'other', index: index(...theirs) }]);
      expect(a.some((hash) => b.includes(hash))).toBe(shared !== undefined);
    }),
  );
});

test('an ID that is sensitive, or holds a sensitive attribute, is left out', () => {
  const attribute = (value) => ({ type: 'get_attr', value });
  const attributes = { id: 'user:hunter2', arn, tags: { key: 'hunter2' } };
  const marked = (...path) => identifiersOf({ attributes, sensitive_attributes: [path] });
  expect(marked(attribute('id'))).toEqual({ id: '', arn });
  expect(marked(attribute('tags'), { type: 'index', value: { value: 'key', type: 'string' } })).toEqual({
    id: '',
    arn,
  });
  expect(marked(attribute('gone'), attribute('too'))).toEqual({ id: 'user:hunter2', arn });
});
