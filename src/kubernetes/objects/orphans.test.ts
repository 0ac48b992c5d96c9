import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../test/support/vitest/runs.ts';
import { toPrivateBlob } from '../../model/records/blobs.ts';
import { emptyLedger } from '../../model/records/ledger.ts';
import { createResourceNotes, orphanProblem } from './orphans.ts';

const destroying = { destroyResourcesOnDeletion: true };
const objectWith = (note, spec = destroying) => ({
  namespace: 'team',
  name: 'app',
  spec,
  annotations: { 'nigari.dev/resources': note },
});

function noteOf(count, backend, object = objectWith(undefined)) {
  const blobs = {
    addresses: Buffer.from(JSON.stringify(Array.from({ length: count }, (_, index) => `a.r${index}`))),
    inputs: toPrivateBlob('salt', { backend, workspace: 'prod' }),
  };
  const ledger = { baseline: { at: 1 }, resources: { hash: 'addresses' }, inForce: { inputs: { hash: 'inputs' } } };
  return createResourceNotes({ readBlob: async (_, { hash }) => blobs[hash] })(object, ledger);
}

test.each([
  [1, { kind: 'kubernetes', secretSuffix: 'x' }, /1 resource is orphaned: a.r0.\n.*Secret tfstate-prod-x, is deleted/],
  [25, { kind: 'custom' }, /25 resources are orphaned: a.r0, .*a.r19 and 5 more.\nState outside this namespace stays/],
  [0, { kind: 'kubernetes', configPath: 'other' }, /Nothing is orphaned.*\nState outside/],
])('the message tells of %i resources, and of what becomes of their state', async (count, backend, message) => {
  expect(orphanProblem(objectWith(await noteOf(count, backend))).message).toMatch(message);
});

test('the note outlasts the records, and goes when the object no longer destroys', async () => {
  expect(await createResourceNotes({})(objectWith('kept'), emptyLedger)).toBe('kept');
  expect(await noteOf(1, {}, objectWith('old', {}))).toBeUndefined();
  expect(await noteOf(1, {}, objectWith('old', { ...destroying, planOnly: true }))).toBeUndefined();
});

test('whatever the annotation holds, the message gives the way out', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), (note) => {
      expect(orphanProblem(objectWith(note)).message).toMatch(/is terminating.*kubectl patch terraform app -n team/s);
    }),
    { numRuns: runs(100) },
  );
});
