import fc from 'fast-check';
import { expect, test } from 'vitest';
import { artifactAccess, controllerLabels } from './controller.ts';
import { needsOwnPolicy, reachesArtifacts } from './network-policy.ts';

const namespaceLabels = { 'kubernetes.io/metadata.name': 'nigari-system' };
const peer = { namespace: 'nigari-system', namespaceLabels, labels: controllerLabels };
const policy = (spec) => ({ metadata: { name: 'p', namespace: 'flux-system' }, spec });
const own = artifactAccess('nigari-system', 'flux-system');
const expression = (key, operator, values?) => ({ matchExpressions: [{ key, operator, values }] });

const cases = [
  [{}, false],
  [{ policyTypes: ['Egress'] }, true],
  [{ podSelector: { matchLabels: { app: 'other' } } }, true],
  [{ podSelector: expression('app', 'NotIn', ['source-controller']) }, true],
  [{ podSelector: expression('app', 'Exists') }, false],
  [{ ingress: [{}] }, true],
  [{ ingress: [{ from: [{ podSelector: {} }] }] }, false],
  [{ ingress: [{ from: [{ ipBlock: { cidr: '10.0.0.0/8' } }] }] }, false],
  [{ ingress: [{ from: [{ namespaceSelector: {} }], ports: [{ port: 8080 }] }] }, false],
  [{ ingress: [{ from: [{ namespaceSelector: expression('team', 'DoesNotExist') }] }] }, true],
  [{ ingress: [{ from: [{ namespaceSelector: {}, podSelector: { matchLabels: { app: 'other' } } }] }] }, false],
  [{ ingress: [{ ports: [{ port: 'http' }] }] }, true],
  [{ ingress: [{ ports: [{ port: 9000, endPort: 9100 }] }] }, true],
  [{ ingress: [{ ports: [{ port: 9090, protocol: 'UDP' }] }] }, false],
];

test.each(cases)('under %j the controller reaches artifacts: %s', (spec, reaches) => {
  expect(reachesArtifacts([policy(spec)], peer)).toBe(reaches);
});

test("nigari's policy, added where it is needed, lets the controller in and shuts nobody out", () => {
  const other = { namespace: 'other', namespaceLabels: {}, labels: { app: 'other' } };
  const policies = fc.array(fc.constantFrom(own, ...cases.map(([spec]) => policy(spec))), { maxLength: 4 });
  fc.assert(
    fc.property(policies, (before) => {
      const after = needsOwnPolicy(before) ? [...before, own] : before;
      expect([reachesArtifacts(after, peer), reachesArtifacts(after, other)]).toEqual([
        true,
        reachesArtifacts(before, other),
      ]);
    }),
  );
});
