import fc from 'fast-check';
import { expect, test } from 'vitest';
import { factsOf, settled } from '../../../test/support/facts.ts';
import { emptyLedger } from '../../model/records/ledger.ts';
import { knownState, stateChange } from '../state/state-check.ts';
import { retryAt } from '../timing/retry.ts';
import { mismatchId, openCommand, withCommand } from './state-commands.ts';

const state = fc.record({
  lineage: fc.constantFrom('a', 'b'),
  serial: fc.nat(3),
  empty: fc.boolean(),
  place: fc.constantFrom('here', 'there', undefined),
});

const app = { namespace: 'default', name: 'app' };

test('state passes only if it continues the known one, or if that held nothing', () => {
  fc.assert(
    fc.property(state, state, (known, seen) => {
      const continues = seen.lineage === known.lineage && seen.serial >= known.serial;
      expect(stateChange(known, seen, app) === undefined).toBe(continues || known.empty);
    }),
  );
});

test('a ledger that has only a baseline still notices other state', () => {
  const known = knownState({ ...emptyLedger, baseline: { lineage: 'a', stamp: { destroy: false } } });
  expect(stateChange(known, { lineage: '', serial: 0, empty: true }, app)).toContain('vanished');
  expect(stateChange(known, { lineage: 'a', serial: 7, empty: false }, app)).toBeUndefined();
});

test('any text as an order is answered once, and only a forget that names a resource clears it', () => {
  const doubt = { suspects: {}, job: 'j', forgotten: [], lost: ['a.a', 'a.b'], count: 2 };
  const forget = fc.subarray(['a.a', 'a.b', 'a.c']).map((addresses) => JSON.stringify({ type: 'forget', addresses }));
  const orders = fc.oneof(fc.string({ minLength: 1 }), fc.json(), forget, fc.constant('{"type":"accept"}'));
  fc.assert(
    fc.property(orders, (order) => {
      const facts = { object: { requests: { order } }, ledger: { ...emptyLedger, doubt }, inputs: { state: 'ready' } };
      const ledger = withCommand(facts, openCommand(facts));
      expect(openCommand({ ...facts, ledger })).toBeUndefined();
      const cleared = order.includes('"forget"') && !order.includes('a.c') ? JSON.parse(order).addresses : [];
      expect(ledger.doubt.lost).toEqual(doubt.lost.filter((address) => !cleared.includes(address)));
    }),
  );
});

test.each([
  [{}, {}, 1, 15_000],
  [{}, {}, 3, 60_000],
  [{}, {}, 30, 600_000],
  [{ retryInterval: '5s' }, {}, 3, 5000],
  [{}, { lasting: true }, 1, undefined],
  [{ remediation: { retries: -1 } }, { lasting: true }, 1, undefined],
  [{ remediation: { retries: 2 } }, { lasting: true }, 1, 15_000],
  [{ remediation: { retries: 2 } }, {}, 2, undefined],
  [{ remediation: { retries: 2 } }, { reason: 'StateNotSaved' }, 2, 30_000],
  [{ interval: '1h' }, { reason: 'ResourceLost' }, 1, 3_600_000],
  [{}, { reason: 'Cancelled', kind: 'apply' }, 1, undefined],
])('under %j, the failure %j, number %i, is retried after %s ms', (spec, fields, failures, wait) => {
  const failure = { reason: 'TFExecPlanFailed', kind: 'plan', at: 0, ...fields };
  expect(retryAt(spec, { ...emptyLedger, failure, failures }, failure)).toBe(wait);
});

test('an accept that names what was shown is refused once other state has been found', () => {
  const strayedTo = (serial) => settled({ strayed: { message: '', seen: { lineage: 'other', serial, empty: false } } });
  const open = { token: 't', command: { type: 'accept', shown: mismatchId(strayedTo(1)) } };
  const done = (ledger) => withCommand(factsOf({ ledger }), open).reply.done;
  expect([done(strayedTo(1)), done(strayedTo(2))]).toEqual([true, false]);
});

test("a suggested command names the object's namespace", () => {
  const known = { lineage: 'a', serial: 7, empty: false };
  const message = stateChange(known, { ...known, serial: 6 }, { namespace: 'prod', name: 'app' });
  expect(message).toContain('"nigari state restore app -n prod"');
  expect(message).toContain('"nigari state accept app -n prod"');
});
