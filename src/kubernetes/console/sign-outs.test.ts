import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasEnded, withSignOut } from './sign-outs.ts';

const none = { sessions: {}, upTo: 0 };

test('a sign-out holds until its session would have expired, also when there is no room for it', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 50 }), { minLength: 1 }), (lives) => {
      let ended = none;
      for (const [now, life] of lives.entries()) ended = withSignOut(ended, `s${now}`, now + life, now, 4);
      expect(Object.keys(ended.sessions).length).toBeLessThanOrEqual(4);
      for (const [at, life] of lives.entries())
        if (at + life >= lives.length) expect(hasEnded(ended, `s${at}`, at + life)).toBe(true);
    }),
  );
});

test('while there is room, other sessions go on, and expired ones are forgotten', () => {
  const ended = withSignOut(withSignOut(none, 'old', 10, 0), 'new', 30, 20);
  expect(ended).toEqual({ sessions: { new: 30 }, upTo: 0 });
  expect([hasEnded(ended, 'other', 25), hasEnded(ended, 'constructor', 25)]).toEqual([false, false]);
});
