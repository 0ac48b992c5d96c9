import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plainInputs } from '../../test/support/facts.ts';
import { fingerprint } from './fingerprint.ts';
import { planId, refOf, samePlan, upstreamPlanId } from './plan-id.ts';

const commit = 'b8e362c206e3d0cbb7ed22ced771a0056455a2fb';

test.each([
  [`main@sha1:${commit}`, 'main', 'plan-main-b8e362c206'],
  [`main/${commit}`, 'main', 'plan-main-b8e362c206'],
  [`feature/x@sha1:${commit}`, 'feature/x', 'plan-feature/x-b8e362c206'],
  [`sha256:${commit}`, 'pinned', 'plan-sha256:b8e'],
  [commit, 'pinned', 'plan-b8e362c206'],
])('the revision %s has the ref %s and the upstream ID %s', (revision, ref, id) => {
  expect([refOf(revision), upstreamPlanId(revision)]).toEqual([ref, id]);
});

test('an ID is matched whole, under any ref, and never by a prefix', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[\w./-]+$/), fc.string(), fc.nat(), (ref, changes, cut) => {
      const id = planId(ref, 'key', changes, { lineage: 'a', serial: 1 });
      expect(samePlan(id, planId('v2', 'key', changes, { lineage: 'a', serial: 1 }))).toBe(true);
      expect(samePlan(id, planId(ref, 'key', changes, { lineage: 'a', serial: 2 }))).toBe(false);
      expect(samePlan(id, planId(ref, 'other', changes, { lineage: 'a', serial: 1 }))).toBe(false);
      expect(samePlan(id.slice(0, cut % id.length), id)).toBe(false);
    }),
  );
});

test('the fingerprint covers every input, and neither key order nor where the engine lies', () => {
  const of = (change) => fingerprint('key', { ...plainInputs, ...change }).fingerprint;
  const changes = [
    {},
    { files: 'g' },
    { dir: 'b' },
    { engine: { name: 'tofu', version: '2' } },
    { backend: { kind: 'module' } },
    { workspace: 'x' },
    { destroy: true },
    { env: { A: '1' } },
    { variables: { A: '1' } },
    { variables: { A: 1 } },
  ];
  expect(new Set(changes.map(of)).size).toBe(changes.length);
  expect(of({ engine: { ...plainInputs.engine, path: '/opt/tofu' } })).toBe(of({}));
  expect(of({ variables: { a: { x: 1, y: 2 }, b: 0 } })).toBe(of({ variables: { b: 0, a: { y: 2, x: 1 } } }));
});
