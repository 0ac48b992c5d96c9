import fc from 'fast-check';
import { expect, test } from 'vitest';
import { askedWaitMs, withinRateLimit } from './rate-limit.ts';

const replyOf = (status: number, headers: Record<string, string>) => ({
  url: new URL('https://tfe.example.com'),
  status,
  headers,
  body: Buffer.alloc(0),
});
const limited = (reset: string) => replyOf(429, { 'x-ratelimit-reset': reset });

test('the reset is in seconds, and counts only in a refusal', () => {
  expect(askedWaitMs(limited('0.25'))).toBe(250);
  expect(askedWaitMs(limited('59'))).toBe(59_000);
  expect(askedWaitMs(replyOf(429, { 'retry-after': '7' }))).toBe(7000);
  expect(askedWaitMs(replyOf(503, { 'x-ratelimit-reset': '59' }))).toBeUndefined();
  fc.assert(fc.property(fc.string(), (text) => (askedWaitMs(limited(text)) ?? 0) >= 0));
});

test('a wait of more than ten minutes is not begun, and a stop ends a wait', async () => {
  const stop = new AbortController();
  const lines: string[] = [];
  const log = (line: string) => {
    lines.push(line);
    stop.abort();
  };
  for (const reset of ['601', '599']) {
    const replies = [limited(reset), replyOf(200, {})];
    const send = async () => replies.shift() ?? expect.unreachable();
    expect((await withinRateLimit(send, { signal: stop.signal, log })).status).toBe(429);
  }
  expect(lines).toEqual(['Waiting 599 s for the rate limit of tfe.example.com.']);
});
