import { InvalidArgumentError } from 'commander';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/vitest/runs.ts';
import { containerSecurity, podSecurity, resources, secretNames } from './runner-options.ts';

test.each([
  [resources, '{"cpu":"1"}', 'no field "cpu". Give any of requests, limits'],
  [resources, 'limits: {}', 'Give a JSON object'],
  [containerSecurity, '{"fsGroup":1}', 'no field "fsGroup"'],
  [podSecurity, '[]', 'Give a JSON object'],
  [secretNames, 'team/registry', 'without a namespace'],
])('a wrong setting for runner pods is refused: %#', (read, text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('a setting is taken whole or refused', () => {
  const fields = fc.dictionary(fc.constantFrom('runAsUser', 'fsGroup', 'other'), fc.option(fc.nat()));
  fc.assert(
    fc.property(fields, (value) => {
      const read = () => podSecurity(JSON.stringify(value));
      if ('other' in value) expect(read).toThrow(InvalidArgumentError);
      else expect(read()).toEqual({ ...value });
    }),
    { numRuns: runs(50) },
  );
});
