import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createsIn as read } from '../../../engine/formats/journal.ts';
import { readState } from '../../../engine/formats/state.ts';
import { afterFailure, afterSilence, isMissing } from './suspects.ts';

const event = (type, addr, action = 'create') => `${JSON.stringify({ type, hook: { resource: { addr }, action } })}\n`;
const createsIn = (text) => read(Buffer.from(text));
const addresses = (suspects) => suspects.map(({ address }) => address);

test('whatever is cut from the middle of a line on, no create that began is cleared', () => {
  const names = fc.uniqueArray(fc.constantFrom('a.a', 'a.b', 'a.c', 'a.d'), { minLength: 1 });
  fc.assert(
    fc.property(names, fc.nat(), fc.nat(), fc.boolean(), (started, at, length, goesOn) => {
      const output = started.map((address) => event('apply_start', address)).join('');
      const cut = 1 + (at % (output.length - 1));
      fc.pre(output[cut - 1] !== '\n');
      // A disk that has room again takes the next whole line.
      const resumed = output.indexOf('\n', cut + (length % 200)) + 1;
      const damaged = output.slice(0, cut) + (goesOn && resumed ? output.slice(resumed) : '');
      const planned = [...started, 'a.never'].map((address) => ({ address }));
      expect(addresses(afterSilence(planned, createsIn(output)))).toEqual(started);
      expect(addresses(afterSilence(planned, createsIn(damaged)))).toEqual(expect.arrayContaining(started));
    }),
  );
});

test('output that a full disk may have stopped between two lines proves nothing', () => {
  expect([createsIn(''), createsIn(`${' '.repeat(4095)}\n`), createsIn('\n')]).toEqual([
    undefined,
    undefined,
    new Map(),
  ]);
});

test('a provider is believed unless it was cut off, or lost what it made', () => {
  const planned = ['a.failed', 'a.vanished', 'a.done', 'a.never'].map((address) => ({ address }));
  const journal = createsIn(
    event('apply_errored', 'a.failed') + event('apply_errored', 'a.vanished') + event('apply_complete', 'a.done'),
  );
  const after = (errors, interrupted = false) =>
    addresses(afterFailure(planned, addresses(planned), { journal, errors, interrupted }));
  const vanished = (word) => ({
    summary: 'Provider produced inconsistent result after apply',
    detail: `When applying changes to a.vanished, provider "x" produced an unexpected new value: ${word} was\npresent, but now absent.`,
  });
  expect(after([{ summary: 'quota exceeded', detail: '' }])).toEqual([]);
  for (const word of ['Root object', 'root object', 'Root resource'])
    expect(after([vanished(word)])).toEqual(['a.vanished']);
  expect(after([], true)).toEqual(['a.failed', 'a.vanished']);
  expect(after([{ summary: 'Plugin did not respond', detail: '' }])).toEqual(['a.failed', 'a.vanished']);
});

test.each([
  [{ address: 'a.other' }, undefined, true],
  [{ address: 'a.held' }, undefined, false],
  [{ address: 'a.held' }, 'replace', false],
  [{ address: 'a.held' }, 'create', true],
  [{ address: 'a.held', replaces: 'id' }, 'replace', true],
  [{ address: 'a.held', replaces: 'older' }, 'replace', false],
])('%j with the planned action %s is missing: %s', (suspect, action, missing) => {
  const resources = [{ mode: 'managed', type: 'a', name: 'held', instances: [{ attributes: { id: 'id' } }] }];
  expect(isMissing(suspect, readState(JSON.stringify({ resources })), action)).toBe(missing);
});
