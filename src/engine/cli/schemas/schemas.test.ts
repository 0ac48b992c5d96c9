import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempDir } from '../../../../test/support/files.ts';
import { schemaKey } from './cache.ts';
import { narrowed } from './narrow.ts';

function answer(fields) {
  const writer = new BinaryWriter();
  for (const [field, name] of fields)
    writer.tag(field, WireType.LengthDelimited).fork().tag(1, WireType.LengthDelimited).string(name).join();
  const message = writer.finish();
  const header = Buffer.alloc(5);
  header.writeUInt32BE(message.length, 1);
  const body = Buffer.concat([header, message]).toString('base64');
  return { protocol: 5, answers: { '/tfplugin5.Provider/GetSchema': { status: '0', body } } };
}

test('only the schemas of unused resources and data sources are left out', () => {
  const fields = fc.array(fc.tuple(fc.integer({ min: 1, max: 11 }), fc.constantFrom('used', 'x'.repeat(200))));
  fc.assert(
    fc.property(fields, (all) => {
      const kept = all.filter(([field, name]) => name === 'used' || ![2, 3].includes(field));
      expect(narrowed(answer(all), (type) => type === 'used')).toEqual(answer(kept));
    }),
  );
});

test('schemas are kept apart by tenant, program and settings, and outlast a credential', () => {
  const program = join(tempDir(), 'provider');
  writeFileSync(program, 'one');
  const env = { AWS_SESSION_TOKEN: 'old', TF_VAR_a: '1' };
  const first = schemaKey('a', program, env);
  expect(schemaKey('a', program, { AWS_SESSION_TOKEN: 'new', TF_VAR_b: '2', POD_NAME: 'other' })).toBe(first);
  const others = [schemaKey('b', program, env), schemaKey('a', program, { ...env, ARM_BETA: 'true' })];
  writeFileSync(program, 'another');
  expect(new Set([first, ...others, schemaKey('a', program, env)]).size).toBe(4);
});
