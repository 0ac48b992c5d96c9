import { expect, test, vi } from 'vitest';
import { HttpError } from './errors.ts';
import { withRetries } from './retry.ts';

const reply = (status, retryAfter?) => ({
  status,
  headers: { date: 'Thu, 01 Jan 2015 00:00:00 GMT', ...(retryAfter && { 'retry-after': retryAfter }) },
});
const failed = (code) => new HttpError(code, { type: 'connection', code }, new URL('https://a.test'));

test.each([
  ['a 503', true, reply(503), [300, 900]],
  ['a 404', true, reply(404), []],
  ['a reset', true, failed('ECONNRESET'), [300, 900]],
  ['an untrusted certificate', true, failed('CERT_HAS_EXPIRED'), []],
  ['Retry-After in seconds', true, reply(503, '30'), [30_000, 30_000]],
  ["Retry-After as a date, by the server's clock", true, reply(429, 'Thu, 01 Jan 2015 00:00:07 GMT'), [7000, 7000]],
  ['Retry-After in the past', true, reply(429, 'Wed, 31 Dec 2014 00:00:00 GMT'), [300, 900]],
  ['Retry-After that cannot be read', true, reply(429, 'soon'), [300, 900]],
  ['Retry-After beyond the limit', true, reply(429, '31'), []],
  ['a 429 to a POST', false, reply(429, '2'), [2000, 2000]],
  ['a 503 to a POST', false, reply(503, '2'), []],
  ['a reset of a POST', false, failed('ECONNRESET'), []],
])('the waits after %s', async (_, idempotent, outcome, expected) => {
  const waits = [];
  const wait = async (ms) => void waits.push(ms);
  const attempt = vi.fn(async () => (outcome instanceof Error ? Promise.reject(outcome) : outcome));
  expect(await withRetries({ retries: 2, idempotent, wait }, attempt).catch((error) => error)).toBe(outcome);
  expect(waits).toEqual(expected);
  expect(attempt).toHaveBeenCalledTimes(expected.length + 1);
});

test('a caller that cannot be cancelled sets a shorter limit on the wait', async () => {
  const wait = vi.fn(async () => {});
  const policy = { retries: 1, idempotent: true, maxWaitMs: 3000, wait };
  await withRetries(policy, async () => reply(429, '4'));
  await withRetries(policy, async () => reply(429, '3'));
  expect(wait.mock.calls).toEqual([[3000]]);
});
