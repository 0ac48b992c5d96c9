import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planGuardrailsOf } from '../../model/guardrails.ts';
import { covers, protects } from './patterns.ts';

const address = 'module.db["eu.1"].module.inner[2].aws_db_instance.main[0]';

test.each([
  ['module.db.module.inner.aws_db_instance.main[0]', address, true],
  ['module.db["eu.1"].module.inner.aws_db_instance.main', address, true],
  ['module.db["us"].module.inner.aws_db_instance.main', address, false],
  ['module.db.module.inner.aws_db_instance.main[2]', address, false],
  ['module.db["eu*"].module.inner.*.main[0]', address, true],
  ['aws_db_instance.*', address, true],
  ['aws_db_instance', address, true],
  ['aws_db_*', address, true],
  ['aws_db', address, false],
  ['db_instance.*', address, false],
  ['module.db.aws_db_instance.*', address, true],
  ['module.db["us"].aws_db_instance.*', address, false],
  ['module.inner', address, false],
  ['main', address, false],
  ['inner.*', address, false],
  ['aws_db_instance.main', address, false],
  ['aws_db_instance.main[*]', address, false],
  ['aws_db_instance.main[*]', 'aws_db_instance.main', true],
  ['*.aws_db_instance.main', address, true],
  ['*.aws_db_instance.main', 'aws_db_instance.main[1]', true],
  ['aws_db_instance.*', 'module.a["x.aws_db_instance.y"].other.z', false],
  ['module.module.module_x.*', 'module.module.module.b.module_x.module', true],
])('%s protects %s: %s', (pattern, path, expected) => expect(protects(pattern, path)).toBe(expected));

const name = fc.constantFrom('a', 'ab', 'b');
const key = fc.constantFrom('', '[0]', '[10]', '["a"]', '["a.b[0]"]', '["\\"]"]');
const steps = fc
  .tuple(fc.array(name, { maxLength: 3 }), name, name)
  .map(([modules, type, own]) => [...modules.map((module) => `module.${module}`), `${type}.${own}`])
  .chain((names) => fc.tuple(...names.map((text) => fc.record({ text: fc.constant(text), key, kept: fc.boolean() }))));
const addressOf = (parts) => parts.map(({ text, key }) => text + key).join('.');

test('an address is protected by itself with any of its keys left out, by its type, and not with another key', () => {
  fc.assert(
    fc.property(steps, fc.nat(), (parts, pick) => {
      const some = parts.map((part) => ({ ...part, key: part.kept ? part.key : '' }));
      expect(protects(addressOf(some), addressOf(parts))).toBe(true);
      expect(protects(`${parts.at(-1).text.split('.')[0]}.*`, addressOf(parts))).toBe(true);
      const wrong = some.with(pick % some.length, { ...some[pick % some.length], key: '[1]' });
      expect(protects(addressOf(wrong), addressOf(parts))).toBe(false);
    }),
  );
});

test('all that a pattern covers, it protects', () => {
  const pattern = fc.string({ unit: fc.constantFrom('*', '.', 'a', 'b', 'module', '[0]', '[*]'), maxLength: 5 });
  fc.assert(
    fc.property(pattern, steps.map(addressOf), (given, path) => {
      expect(!covers(given, path) || protects(given, path)).toBe(true);
    }),
  );
});

test('a plan that an earlier release judged by protect or holdDestructive is judged again, and no other', () => {
  const keyOf = (guardrails) => planGuardrailsOf({ spec: { guardrails } })?.key;
  expect(keyOf({ approvals: 2 })).toBe('6fa0a7502ea37063');
  expect(keyOf({ holdDestructive: true })).not.toBe('9540ae2aa45eeecd');
  expect(keyOf({ protect: ['a.b'] })).not.toBe('27c81a24b0187e10');
});
