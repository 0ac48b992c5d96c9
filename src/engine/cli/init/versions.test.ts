import fc from 'fast-check';
import { expect, test } from 'vitest';
import { providersIn } from './versions.ts';

test('a lock file gives each provider its version, pinned only by an exact constraint', () => {
  const provider = fc.record({
    name: fc.stringMatching(/^[a-z]{1,6}\/[a-z]{1,6}$/),
    version: fc.tuple(fc.nat(20), fc.nat(20), fc.nat(20)).map((parts) => parts.join('.')),
    operator: fc.constantFrom(undefined, '', '>= ', '~> ', '>= 0.0.0, '),
  });
  fc.assert(
    fc.property(
      fc.uniqueArray(provider, { selector: ({ name }) => name }),
      fc.constantFrom('\n', '\r\n'),
      (providers, newline) => {
        const lines = providers.flatMap(({ name, version, operator }) => [
          `provider "registry.example/${name}" {`,
          `  version     = "${version}"`,
          ...(operator === undefined ? [] : [`  constraints = "${operator}${version}"`]),
          '  hashes = [ "h1:abc=" ]',
          '}',
        ]);
        const expected = providers.map(({ name, version, operator }) => [
          `provider ${name}`,
          { version, pinned: operator === '' || operator === '>= 0.0.0, ' },
        ]);
        expect(providersIn(['# generated', ...lines].join(newline))).toEqual(Object.fromEntries(expected));
      },
    ),
  );
});
