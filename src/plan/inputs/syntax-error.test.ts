import { expect, test } from 'vitest';
import { stampOf } from '../../../test/support/facts.ts';
import { sameSyntaxError } from './syntax-error.ts';

const stamp = (name, more = {}, parts = {}) =>
  stampOf(name, { ownFiles: 'own', parts: { 'source files': name, 'variable v': '1', ...parts }, ...more });
const broken = stamp('broken');
const failure = { fingerprint: broken.fingerprint, unparsable: ['m/main.tf'] };

test.each([
  ['an edit elsewhere', true, failure, stamp('next')],
  ['an edit of its own files', false, failure, stamp('next', { ownFiles: 'edited' })],
  ['another variable', false, failure, stamp('next', {}, { 'variable v': '2' })],
  ['an edit elsewhere, if the engine can parse the file', false, { ...failure, unparsable: undefined }, stamp('next')],
  ['an edit elsewhere, if the engine rejects another file', false, { ...failure, unparsable: ['x.tf'] }, stamp('next')],
  ['an edit elsewhere, if the plan has not failed', false, undefined, stamp('next')],
])('a failure stands after %s: %s', (_, stands, failure, next) => {
  expect(sameSyntaxError({ failure, run: { stamp: broken } }, next, ['m/main.tf'])).toBe(stands ? broken : undefined);
});
