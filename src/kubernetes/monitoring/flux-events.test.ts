import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fluxVersions, notificationController } from '../../../test/support/cluster/notification-controller.ts';
import { fluxEventsFor } from './flux-events.ts';

const involvedObject = { apiVersion: 'infra.contrib.fluxcd.io/v1alpha2', kind: 'Terraform', name: 'app' };

/** The Ready condition, and what it should make of its commit. */
const states = [
  ['True', 'NoDrift', 'success'],
  ['True', 'TerraformAppliedSucceed', 'success'],
  ['False', 'TFExecPlanFailed', 'failure'],
  ['False', 'DriftDetected', 'failure'],
  ['False', 'DependencyNotReady'],
  ['False', 'Proposed'],
  ['Unknown', 'TerraformPlannedWithChanges'],
  ['Unknown', 'OutsideWindow'],
  ['Unknown', 'Suspended'],
  ['Unknown', 'Progressing'],
];

test.each(fluxVersions)('with Flux %s, a commit shows its last outcome, and a wait shows nothing', (version) => {
  const steps = fc.array(fc.tuple(fc.constantFrom(...states), fc.boolean()), { maxLength: 20 });
  fc.assert(
    fc.property(steps, (history) => {
      const flux = notificationController(version);
      const expected = {};
      let [previous, number] = [undefined, 0];
      for (const [second, [[state, reason, outcome], isNewCommit]] of history.entries()) {
        number += Number(isNewCommit);
        const commit = String(number).padStart(40, '0');
        const before = previous?.conditions[0];
        const lastTransitionTime = before?.status === state ? before.lastTransitionTime : `${second}`;
        const ready = { type: 'Ready', status: state, reason, message: reason, lastTransitionTime };
        const status = { conditions: [ready], lastAttemptedRevision: `main@sha1:${commit}` };
        for (const event of fluxEventsFor({ status, previous }, previous?.lastAttemptedRevision))
          flux.receive({ involvedObject, ...event });
        previous = status;
        if (outcome) expected[commit] = outcome;
        const shown = Object.entries(flux.statuses.app ?? {}).map(([hash, all]) => [hash, all.at(-1)]);
        expect(Object.fromEntries(shown)).toEqual(expected);
      }
      const errors = flux.chat.filter(({ severity }) => severity === 'error');
      expect(errors.filter(({ reason }) => !['TFExecPlanFailed', 'DriftDetected'].includes(reason))).toEqual([]);
    }),
  );
});
