import { expect, test } from 'vitest';
import { sensitiveValuesIn } from './sensitive.ts';

test('the marked values of variables, changes, outputs and prior state are found, and no others', () => {
  const plan = {
    variables: { token: { value: { a: 'variable' } }, name: { value: 'plain' } },
    configuration: { root_module: { variables: { token: { sensitive: true }, name: {} } } },
    resource_changes: [
      {
        change: {
          before: { list: ['plain', 'old'] },
          before_sensitive: { list: [false, true] },
          after: { pin: 123456, name: 'plain' },
          after_sensitive: { pin: true, unknown: true },
        },
      },
    ],
    prior_state: {
      values: {
        outputs: { a: { sensitive: true, value: 'output' }, b: { sensitive: false, value: 'plain' } },
        root_module: {
          child_modules: [{ resources: [{ values: { key: 'state' }, sensitive_values: { key: true } }] }],
        },
      },
    },
  };
  expect(sensitiveValuesIn(Buffer.from(JSON.stringify(plan)))).toEqual([
    'variable',
    'old',
    '123456',
    'output',
    'state',
  ]);
});
