import fc from 'fast-check';
import { expect, test } from 'vitest';
import { classify, exitCodeOf } from './classify.ts';

const object = (status, reason, { suspend, ...more } = {}) => ({
  spec: { suspend },
  status: { conditions: [{ type: 'Ready', status, reason }], ...more },
});
const lost = { lostResources: ['a.b'] };

const rows = [
  ['ready', 0, 'True', 'NoDrift', {}],
  ['working', 2, 'Unknown', 'Progressing', {}],
  ['waiting', 2, 'Unknown', 'TerraformPlannedWithChanges', {}],
  ['waiting', 2, 'Unknown', 'TerraformPlannedWithChanges', lost],
  ['waiting', 2, 'Unknown', 'OutsideWindow', {}],
  ['waiting', 2, 'Unknown', 'StateShared', {}],
  ['waiting', 2, 'False', 'StateChanged', {}],
  ['waiting', 2, 'False', 'DependencyNotReady', {}],
  ['failed', 1, 'False', 'DependencyNotReady', { dependencyFailed: true }],
  ['drifted', 2, 'False', 'DriftDetected', {}],
  ['failed', 1, 'False', 'GuardrailDenied', {}],
  ['failed', 1, 'False', 'TFExecPlanFailed', {}],
  ['lost', 1, 'False', 'ResourceLost', lost],
  ['failed', 0, 'False', 'ManifestMissing', {}],
  ['suspended', 0, 'False', 'TFExecPlanFailed', { suspend: true }],
  ['lost', 0, 'False', 'ResourceLost', { ...lost, suspend: true }],
  ['failed', 1, 'False', 'InvalidManifest', { suspend: true }],
];

test.each(rows)('%s, exit code %i: Ready is %s for %s, with %j', (standing, code, ...given) => {
  expect(classify(object(...given))).toBe(standing);
  expect(exitCodeOf([object(...given)])).toBe(code);
});

test('an object that no controller has seen is working', () => {
  expect(classify({ spec: {} })).toBe('working');
});

test('among several objects, a failure outweighs a wait, and a wait outweighs success', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...rows)), (chosen) => {
      const worst = [1, 2].find((code) => chosen.some((row) => row[1] === code)) ?? 0;
      expect(exitCodeOf(chosen.map((row) => object(...row.slice(2))))).toBe(worst);
    }),
  );
});
