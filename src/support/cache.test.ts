import { expect, test } from 'vitest';
import { boundedCache } from './cache.ts';

test('drops the least recently used entry when full', () => {
  const cached = boundedCache(2);
  const computed = [];
  for (const key of 'abacab') cached(key, 1, () => computed.push(key));
  expect(computed.join('')).toBe('abcb');
});
