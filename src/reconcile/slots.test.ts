import { expect, test } from 'vitest';
import { createSlots } from './slots.ts';

test('urgent work goes first, and namespaces take turns', () => {
  const order = [];
  const slots = createSlots(1, (key) => order.push(key));
  expect(slots.take('a/0', true)).toBe(true);
  for (const key of ['a/1', 'a/2', 'a/3', 'b/1', 'b/2']) expect(slots.take(key, true)).toBe(false);
  slots.take('a/3', false);
  slots.release('a/0');
  for (const key of order) slots.release(key);
  expect(order).toEqual(['a/3', 'a/1', 'b/1', 'a/2', 'b/2']);
});
