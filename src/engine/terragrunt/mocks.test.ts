import { expect, test } from 'vitest';
import { mockedOutputs, mocksUsed } from './mocks.ts';

const mock_outputs = { id: 'mock', tags: { a: 'mock' } };
const merging = (strategy) => ({ mock_outputs_merge_strategy_with_state: strategy });

test.each([
  ['state that was not read', {}, undefined, ['id', 'tags']],
  ['no outputs yet', {}, {}, ['id', 'tags']],
  ['real outputs', {}, { id: 'x' }, []],
  ['mocks that are not for plans', { mock_outputs_allowed_terraform_commands: ['validate'] }, {}, []],
  ['a shallow merge', merging('shallow'), { tags: {} }, ['id']],
  ['the older way to ask for a merge', { mock_outputs_merge_with_state: true }, { tags: {} }, ['id']],
  ['a deep merge that adds a key', merging('deep_map_only'), { id: 'x', tags: {} }, ['tags']],
  ['a deep merge that adds nothing', merging('deep_map_only'), { id: null, tags: { a: 'x' } }, []],
])('%s', (_, block, real, names) => expect(mockedOutputs({ mock_outputs, ...block }, real)).toEqual(names));

const evidence = {
  unitDir: '/w/app',
  dependencies: { net: { config_path: '../net', mock_outputs } },
  workDir: '/w',
  outputs: new Map([['/w/net', {}]]),
  warnings: [],
};

test.each([
  [undefined, '(id, tags)'],
  [{ net: ['*'] }, '(id, tags)'],
  [{ net: ['id'] }, '(id)'],
  [{ net: ['other'] }, undefined],
  [{}, undefined],
])('a unit that reads %j', (reads, named) => expect(mocksUsed({ ...evidence, reads })?.match(/\(.*\)/)[0]).toBe(named));

test("Terragrunt's warning counts for a dependency that it does not render, unless that is another unit's", () => {
  const warnedFor = (reader) => ({
    ...evidence,
    dependencies: {},
    warnings: [
      `Config /w/dns/terragrunt.hcl is a dependency of ${reader} that has no outputs, but mock outputs provided`,
    ],
  });
  expect(mocksUsed(warnedFor('/w/common/deps.hcl'))).toContain('../dns');
  expect(mocksUsed(warnedFor('/w/net/terragrunt.hcl'))).toBeUndefined();
});

test('merged mocks are found in a block that Terragrunt does not render, known or not', () => {
  const merged = { ...evidence, dependencies: {}, outputs: new Map([['/w/net', { id: 'x' }]]) };
  const block = { name: 'net', dir: 'net', mocks: mock_outputs, strategy: 'shallow' };
  for (const unrendered of [[block], []]) {
    expect(mocksUsed({ ...merged, unrendered, reads: { net: ['id'] } })).toBeUndefined();
    expect(mocksUsed({ ...merged, unrendered, reads: { net: ['id', 'tags'] } })).toContain('"net" (tags)');
  }
});
