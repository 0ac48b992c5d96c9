import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readState } from '../engine/formats/state.ts';
import { isResourceAddress } from './address.ts';

test.each([
  ['aws_instance.web', true],
  ['module.a["x y"].module.b[0].aws_instance.web["a\\"b"]', true],
  ['a.b["$${literal}"]', true],
  ['a.b["${file(\\"/etc/passwd\\")}"]', false],
  ['a.b["%{ if true }x%{ endif }"]', false],
  ['a.b\n}\nresource "x" "y" {', false],
  ['a.b[var.x]', false],
  ['data.a.b', false],
  ['module.app', false],
  ['', false],
])('%j as an address: %s', (text, valid) => expect(isResourceAddress(text)).toBe(valid));

test('state holds every address that it lists, and each can be imported', () => {
  const key = fc.oneof(fc.nat(), fc.string({ unit: fc.constantFrom(...'ab "\\{}[].é\n', '${', '%{a') }));
  fc.assert(
    fc.property(key, (index_key) => {
      const resources = [
        { mode: 'managed', type: 't', name: 'n', instances: [{ index_key, attributes: { id: 'i' } }] },
      ];
      const state = readState(JSON.stringify({ resources }));
      const [address] = state.ids.keys();
      expect([state.idOf(address), isResourceAddress(address)]).toEqual(['i', true]);
    }),
  );
});
