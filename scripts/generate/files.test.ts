import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generated, inRepository, specSchema } from './files.ts';
import { fieldsOf } from './reference.ts';

test.for(Object.entries(generated))('%s is current', ([path, content]) => {
  expect(readFileSync(inRepository(path), 'utf8'), 'Run: npm run generate').toBe(content());
});

test('every field of a spec has a description', () => {
  expect(fieldsOf(specSchema()).flatMap(({ path, field }) => (field.description ? [] : path))).toEqual([]);
});
