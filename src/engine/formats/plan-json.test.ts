import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../support/hash.ts';
import { canonicalJson, parseJson } from '../../support/json.ts';
import { readPlanJson } from './plan-json.ts';
import { readState } from './state.ts';

const read = (plan) => readPlanJson(Buffer.from(JSON.stringify(plan)));

test('the outline depends on addresses, actions and prior values, and not on planned values', () => {
  const value = fc.constantFrom('a', 'b');
  const change = fc.record({
    address: value,
    action: fc.constantFrom('update', 'delete'),
    before: value,
    after: value,
  });
  const planOf = ({ address, action, before, after }) =>
    read({ resource_changes: [{ address, mode: 'managed', change: { actions: [action], before, after } }] });
  fc.assert(
    fc.property(change, change, (a, b) => {
      const alike = ['address', 'action', 'before'].every((field) => a[field] === b[field]);
      expect(planOf(a).outline() === planOf(b).outline()).toBe(alike);
      expect(planOf(a).digest === planOf(b).digest).toBe(alike && a.after === b.after);
    }),
  );
});

const data = (type) => ({ mode: 'data', type });
const cluster = { mode: 'managed', type: 'cluster', sensitive_values: { kube_config: [{ token: true }] } };
const using = (reference, more = {}) => ({
  a: { expressions: { auth: [{ token: { references: [reference] } }] }, ...more },
});

test.each([
  ['no data source', false, { resources: [cluster] }, {}],
  ['data sources that give nothing that expires', false, { resources: [data('aws_region'), data('archive_file')] }, {}],
  ['a token', true, { resources: [data('aws_eks_cluster_auth')] }, {}],
  [
    'an unknown data source in a module',
    true,
    { child_modules: [{ child_modules: [{ resources: [data('acme_login')] }] }] },
    {},
  ],
  ["a provider that uses a resource's secret", true, { resources: [cluster] }, using('cluster.main')],
  [
    'the same through the variable of a module',
    true,
    { resources: [cluster] },
    using('var.token', { module_address: 'module.a' }),
  ],
  ['a provider that uses a root variable', false, { resources: [cluster] }, using('var.region')],
  [
    'a provider that uses a local, and no secret in state',
    false,
    { resources: [{ ...cluster, sensitive_values: {} }] },
    using('local.region'),
  ],
])('with %s, it may hold what expires: %s', (_name, expected, module, providers) => {
  const plan = { prior_state: { values: { root_module: module } }, configuration: { provider_config: providers } };
  expect(read(plan).readsExpiring).toBe(expected);
});

test('a plan and state give the same failed checks, and only those of check blocks', () => {
  const result = fc.record({
    kind: fc.constantFrom('check', 'resource', 'var'),
    status: fc.constantFrom('pass', 'fail', 'error', 'unknown'),
    messages: fc.option(fc.array(fc.string(), { maxLength: 2 }), { nil: undefined }),
  });
  fc.assert(
    fc.property(fc.array(result), (results) => {
      const checks = results.map(({ kind, status, messages }, index) => ({
        address: { kind },
        instances: [
          { address: { to_display: `c${index}` }, status, problems: messages?.map((message) => ({ message })) },
        ],
      }));
      const stored = results.map(({ kind, status, messages }, index) => ({
        object_kind: kind,
        objects: [{ object_addr: `c${index}`, status, failure_messages: messages }],
      }));
      const found = read({ checks }).failedChecks;
      expect(readState(JSON.stringify({ check_results: stored })).failedChecks).toEqual(found);
      expect(found).toHaveLength(
        results.filter(({ kind, status }) => kind === 'check' && /fail|error/.test(status)).length,
      );
      expect(found.every(({ message }) => message)).toBe(true);
    }),
  );
});

test("a plan's digest is the hash of its sorted lines, as the IDs of waiting plans need", () => {
  const name = fc.string({ unit: fc.constantFrom(...'ab."[], '), maxLength: 3 });
  const change = fc.record({ actions: fc.constant(['update']), after: fc.jsonValue({ maxDepth: 2 }) });
  const resource = fc.record({ address: name, deposed: name, change }, { requiredKeys: ['address', 'change'] });
  fc.assert(
    fc.property(fc.array(resource), fc.dictionary(name, change), (resource_changes, output_changes) => {
      const plan = parseJson(JSON.stringify({ resource_changes, output_changes }));
      const lines = [
        undefined,
        ...plan.resource_changes.map(({ address, deposed, change }) => [address, undefined, deposed, change]),
        ...Object.entries(plan.output_changes),
      ].map(canonicalJson);
      expect(read({ resource_changes, output_changes }).digest).toBe(sha256(`${lines.sort().join('\n')}\n`));
    }),
  );
});
