import { expect, test } from 'vitest';
import { applied, blob, claimOf, current, factsOf, now, resultOf, running } from '../../../test/support/facts.ts';
import { decide } from '../decide.ts';
import { withClaim } from './claim.ts';
import { isHidden, withHidden } from './hidden-outputs.ts';
import { record } from './record.ts';

const noChanges = { type: 'no-changes', message: '', lineage: 'l', outputs: { blob: blob('outputs'), names: [] } };
const failure = { type: 'failed', reason: 'TFExecPlanFailed', message: '', began: false };
const planning = (given) =>
  withClaim(factsOf(given), { type: 'plan', stamp: current, cause: { kind: 'drift', changed: [] } }, 'job', now);
const hiddenAfter = (ledger, outcome, more?) =>
  record(ledger, ledger.claim, resultOf(outcome, more)).ledger.hiddenOutputs;

test.each([
  ['suspended', { spec: { suspend: true }, ledger: applied() }],
  ['blocked', { inputs: { state: 'failed', reason: 'VarsGenerationFailed', message: '' }, ledger: applied() }],
  ['at work', { ledger: applied({ claim: claimOf('plan') }), job: running }],
])('an output is hidden, once, while its object is %s', (_, given) => {
  const facts = factsOf({ ...given, sensitiveOutputs: ['a'] });
  expect(decide(facts, now).type).toBe('hide');
  expect(decide({ ...facts, ledger: withHidden(facts.ledger, ['a']) }, now).type).toBe('wait');
});

test('a job that settles shows again only what was hidden before it, and what its inputs do not mark', () => {
  const claimed = planning({
    ledger: applied({ hiddenOutputs: ['marked', 'unmarked'] }),
    sensitiveOutputs: ['marked'],
  });
  expect(hiddenAfter(withHidden(claimed, ['meanwhile']), noChanges)).toEqual(['marked', 'meanwhile']);
});

test('a plan that fails shows nothing again, and adds what it has found', () => {
  const claimed = planning({ ledger: applied({ hiddenOutputs: ['a'] }) });
  const hiddenOutputs = hiddenAfter(claimed, failure, { sensitiveOutputs: ['*'] });
  expect(hiddenOutputs).toEqual(['*', 'a']);
  expect(isHidden({ hiddenOutputs }, 'any')).toBe(true);
});
