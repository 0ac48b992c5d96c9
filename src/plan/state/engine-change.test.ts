import fc from 'fast-check';
import { expect, test } from 'vitest';
import { engineChange } from './engine-change.ts';

const names = fc.constantFrom('tofu', 'terraform');
const numbers = fc.tuple(fc.nat(2), fc.nat(20), fc.nat(20));
const rank = ([major, minor, patch]) => major * 1e4 + minor * 100 + patch;

test('another product always needs a person, and the same one only if it is older', () => {
  fc.assert(
    fc.property(names, numbers, names, numbers, (name, written, runs, running) => {
      const change = engineChange({ name, version: written.join('.') }, { name: runs, version: running.join('.') });
      if (name !== runs) expect(change).toMatch(new RegExp(`^The engine has changed.*set spec.engine to ${name}`));
      else if (rank(written) > rank(running)) expect(change).toContain(`spec.engineVersion to ${written.join('.')}`);
      else expect(change).toBeUndefined();
    }),
  );
});

test.each([
  [{ version: '1.15.5' }, '1.11.5', 'older or another engine'],
  [{ version: '1.9.1' }, '1.11.5', undefined],
  [{ name: 'tofu', version: '1.12.0' }, '1.12.0-rc1', 'which is older'],
  [{}, '1.11.5', undefined],
  [{ migrated: true }, '1.11.5', 'tofu-controller ships OpenTofu 1.12.1'],
  [{ migrated: true }, '1.12.1', undefined],
  [{ migrated: true, version: '1.11.5' }, '1.11.5', undefined],
])('state of %j under OpenTofu %s', (known, version, said) => {
  expect(engineChange(known, { name: 'tofu', version })).toEqual(said && expect.stringContaining(said));
});
