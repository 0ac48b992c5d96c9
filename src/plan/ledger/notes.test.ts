import { expect, test } from 'vitest';
import { emptyLedger } from '../../model/records/ledger.ts';
import { withNotes } from './notes.ts';

const guardrails = { own: { protect: ['terraform_data.db'] } };
const ready = (fingerprint) => ({ state: 'ready', stamp: { fingerprint } });

test.each([
  ['forgotten if the inputs are the same', {}, undefined],
  ['kept if the inputs have changed', { inputs: ready('new') }, guardrails],
  ['kept while the source is fetched', { refreshing: true }, guardrails],
  ['kept while a dependency works', { dependencies: { busy: true } }, guardrails],
])('a removed guardrail is %s', (_, facts, kept) => {
  const ledger = { ...emptyLedger, guardrails, checked: { fingerprint: 'old' } };
  const unchanged = { object: { spec: {} }, ledger, inputs: ready('old'), dependencies: { busy: false }, demand: {} };
  expect(withNotes({ ...unchanged, ...facts }).guardrails).toEqual(kept);
});
