import { expect, test } from 'vitest';
import { createDocument } from './document.ts';

test('output is kept whole up to the limit, and refused past it', () => {
  const document = createDocument('show', 2 ** 20);
  const half = 'x'.repeat(2 ** 19 - 1);
  for (const line of [half, half]) document.add(line);
  expect(document.text()).toBe(`${half}\n${half}`);
  document.add('');
  expect(document.text).toThrow('The output of show is larger than 1 MiB. Split the module.');
});
