import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../test/support/vitest/runs.ts';
import { emptyLedger } from '../model/records/ledger.ts';
import { verdictOn } from '../plan/approval/approval.ts';
import { afterMerge } from './after-merge.ts';

test('a merge approves only the changes that were shown, after it, once, and when the spec says so', () => {
  const flags = {
    merged: fc.boolean(),
    shown: fc.boolean(),
    after: fc.boolean(),
    drift: fc.boolean(),
    used: fc.boolean(),
    held: fc.boolean(),
  };
  fc.assert(
    fc.property(fc.record(flags), ({ merged, shown, after, drift, used, held }) => {
      const spec = { approvePlan: merged ? 'merged' : undefined };
      const preview = { pull: 7, fingerprint: 'f', approvedAt: used ? 1 : undefined };
      const plan = { id: 'plan', effect: 'effect', summary: { counts: {} } };
      const run = {
        result: 'pending',
        plan,
        cause: { kind: drift ? 'drift' : 'inputs' },
        stamp: {},
        firstFor: [],
        hold: held ? 'x' : undefined,
      };
      const before = { ...emptyLedger, run, previews: [preview], lastAttempt: { at: 2 } };
      const merge = { by: 'maintainer', at: 0, showed: () => shown, isIn: () => after };
      const ledger = afterMerge({ spec }, before, preview, merge, 3);
      expect(verdictOn(ledger.run, spec, ledger).type === 'approved').toBe(
        merged && shown && after && !drift && !used && !held,
      );
      expect(afterMerge({ spec }, ledger, ledger.previews[0], merge, 4), 'it comes to rest').toBe(ledger);
    }),
    { numRuns: runs(400) },
  );
});
