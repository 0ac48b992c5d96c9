import { expect, test } from 'vitest';
import { toIndexBlob } from '../model/records/resources.ts';
import { search } from './search.ts';

const entries = [
  ['aws_iam_role.this["Ünï\\"code"]', 'aws_iam_role', 'hashicorp/aws', 'app', 'arn:aws:iam::1:role/app'],
  ['random_id.a', 'random_id', 'hashicorp/random', 'x.y'],
  ['module.vpc', 'module', '', 'acme/vpc/aws@5.1.0'],
];
const client = {
  async *indexes() {
    for (const name of ['b', 'a']) yield { object: { namespace: 'ns', name }, lines: toIndexBlob(entries).toString() };
  },
};

test.each([
  ['ROLE/app', ['app']],
  ['this["ünï\\"', ['app']],
  ['vpc 5.1', ['acme/vpc/aws@5.1.0']],
  ['x.y', ['x.y']],
  ['.*', []],
  ['","', []],
])('a search for %s', async (text, ids) => {
  const { items } = await search(client, text, { limit: 10 });
  expect(items.map(({ name, id }) => [name, id])).toEqual(['a', 'b'].flatMap((name) => ids.map((id) => [name, id])));
});

test('a search says when it has left matches out', async () => {
  expect(await search(client, 'random', { limit: 1 })).toMatchObject({
    items: [{ type: 'random_id' }],
    truncated: true,
  });
  expect((await search(client, 'random', { limit: 2 })).truncated).toBeUndefined();
});
