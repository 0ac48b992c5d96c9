import { expect, test } from 'vitest';
import { emptyLedger } from '../../model/records/ledger.ts';
import { verdictOn } from './approval.ts';

const id = 'plan-main-0123456789abcdef';
const run = {
  number: 2,
  firstFor: [`main@sha1:${'ab'.repeat(20)}`],
  earlierHashes: ['old'],
  plan: { id, file: { hash: 'new' } },
};
const given = { run: 2, planId: id, planHash: 'new', by: 'ops' };

test.each([
  ['approved', { approvePlan: id }],
  ['approved', { approvePlan: 'plan-main-ababababab' }],
  ['approved', { approvePlan: 'plan-main' }],
  ['waiting', { approvePlan: 'plan-main' }, { spent: ['plan-main'] }],
  ['waiting', { approvePlan: 'plan-main-ababababab' }, { run: { firstFor: [] } }],
  ['waiting', { approvePlan: 'plan-main-0123456789' }],
  ['waiting', { approvePlan: 'p' }],
  ['waiting', { approvePlan: 'auto' }, { run: { hold: 'why' } }],
  ['approved', { approvePlan: id }, { run: { hold: 'why' } }],
  ['approved', {}, { given }],
  ['approved', {}, { given: { ...given, planHash: 'old' } }],
  ['waiting', {}, { given: { ...given, planHash: 'another file' } }],
  ['waiting', {}, { given: { ...given, run: 1 } }],
  ['never', { approvePlan: 'disable', force: true }, { given }],
  ['never', { approvePlan: id, planOnly: true }],
])('%s: %j %j', (verdict, spec, facts = {}) => {
  const ledger = { ...emptyLedger, spentApprovals: facts.spent ?? [] };
  expect(verdictOn({ ...run, ...facts.run }, spec, ledger, facts.given).type).toBe(verdict);
});
