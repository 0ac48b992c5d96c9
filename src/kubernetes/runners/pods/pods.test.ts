import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/vitest/runs.ts';
import { versionOfAccount } from './accounts.ts';
import { protect, unprotect } from './protection.ts';
import { providerVolume } from './provider-cache.ts';
import { fateOf } from './retirement.ts';
import { podTemplate } from './template.ts';

test('a pod with a job is never deleted, and only a sound one takes another', () => {
  const time = fc.constantFrom(0, 99, 100, 101, 4_000_000);
  const pods = fc.record({
    standing: fc.constantFrom('busy', 'free', 'failed', 'unsaved'),
    alive: fc.boolean(),
    accountChanged: fc.boolean(),
    inspectable: fc.boolean(),
    crashed: fc.boolean(),
    ageMs: time,
    idleMs: time,
  });
  fc.assert(
    fc.property(pods, (given) => {
      const pod = { ...given, alive: given.alive && !given.crashed };
      const fate = fateOf(pod, { idleMs: 100, maxAgeMs: 100 });
      const sound = pod.standing === 'free' && !pod.accountChanged && pod.ageMs < 100;
      if (pod.standing === 'busy') return void expect(fate).toBe('keep');
      expect(fate === 'reuse').toBe(pod.alive && pod.idleMs <= 100 && (sound || pod.standing === 'unsaved'));
      if (!pod.inspectable || pod.idleMs > 3_600_000) expect(fate).not.toBe('keep');
    }),
    { numRuns: runs(500) },
  );
});

test('an account has changed if a new pod could get something else from it', () => {
  const version = (metadata = {}, rest = {}) => versionOfAccount({ metadata: { uid: '1', ...metadata }, ...rest });
  const changed = [
    version(),
    version({ uid: '2' }),
    version({ annotations: { 'iam.gke.io/gcp-service-account': 'a' } }),
    version({ labels: { 'azure.workload.identity/use': 'true' } }),
    version({}, { imagePullSecrets: [{ name: 'a' }] }),
    version({}, { automountServiceAccountToken: false }),
  ];
  expect(new Set(changed).size).toBe(changed.length);
  const applied = { 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
  expect(version({ resourceVersion: '9', annotations: applied }, { secrets: [{ name: 'token' }] })).toBe(version());
});

test("an object's template wins over the operator's defaults", () => {
  const defaults = { image: 'a', resources: { limits: { cpu: '1' } }, securityContext: { runAsUser: 7 } };
  const podFor = (spec) =>
    podTemplate({ namespace: 'n', spec: { runnerPodTemplate: { spec } } }, { kind: 'plan', inputs: {} }, defaults, {})
      .spec;
  expect(podFor({ initContainers: [{ name: 'init' }] })).toMatchObject({
    initContainers: [{ securityContext: { runAsUser: 7, readOnlyRootFilesystem: true } }],
    containers: [{ resources: defaults.resources, securityContext: { runAsUser: 7 } }],
  });
  const [own] = podFor({ resources: {}, securityContext: { runAsGroup: 1 } }).containers;
  expect([own.resources, own.securityContext]).toEqual([{}, { runAsGroup: 1 }]);
});

test("protection puts back the template's own annotations, also after it was repeated", async () => {
  const own = { 'karpenter.sh/do-not-disrupt': 'true' };
  let pod = { metadata: { name: 'a', annotations: own } };
  const api = {
    remove: async () => {},
    async patch(_kind, _name, { metadata }) {
      const merged = Object.entries({ ...pod.metadata.annotations, ...metadata.annotations });
      pod = { metadata: { name: 'a', annotations: Object.fromEntries(merged.filter(([, value]) => value !== null)) } };
      return pod;
    },
  };
  await unprotect(api, await protect(api, await protect(api, pod, false), false), false);
  expect(pod.metadata.annotations).toEqual(own);
});

test.each([
  ['preview', {}, 'previews'],
  ['apply', {}, 'runs'],
  ['plan', { phases: { apply: { serviceAccountName: 'writer' } } }, 'runs'],
  ['apply', { phases: { apply: { serviceAccountName: 'writer' } } }, 'applies'],
  ['apply', { phases: { plan: { serviceAccountName: 'reader' } } }, 'applies'],
])('a %s with %j keeps its providers in %s', (phase, spec, folder) => {
  expect(providerVolume(phase, spec).mount.subPath).toBe(folder);
});
