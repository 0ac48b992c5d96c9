import { describe, expect, test } from 'vitest';
import { crds } from '../../install/crds.ts';
import { accountFindings } from './accounts.ts';
import { crdFindings, droppedFields } from './crd.ts';

const messages = (findings) => findings.map(({ message }) => message);
const containing = (texts) => texts.map((text) => expect.stringContaining(text));

describe('the CRD', () => {
  const wanted = { properties: { a: { properties: { b: {} } }, list: { items: { properties: { c: {} } } } } };
  const anything = { 'x-kubernetes-preserve-unknown-fields': true };

  test.each([
    [wanted, []],
    [anything, []],
    [{}, ['spec.a', 'spec.list']],
    [{ ...anything, properties: { a: {} } }, ['spec.a.b']],
    [{ properties: { a: anything, list: { items: {} } } }, ['spec.list[].c']],
  ])('%j drops %j', (served, dropped) => expect(droppedFields(wanted, served, 'spec')).toEqual(dropped));

  const of = (name) => ({ 'meta.helm.sh/release-namespace': 'n', 'meta.helm.sh/release-name': name });

  test.each([
    [{}, [], []],
    [of('nigari'), ['n/shard', 'n/nigari'], []],
    [{}, ['n/nigari'], ['never updates it']],
    [of('old'), [], ['n/old deletes the Terraform CRD']],
    [{ ...of('old'), 'helm.sh/resource-policy': 'keep' }, [], []],
  ])('with all fields, the annotations %j and the releases %j: %j', async (annotations, releases, texts) => {
    const crd = { ...crds({ sources: false })[0], metadata: { annotations } };
    expect(messages(await crdFindings(crd, releases))).toEqual(containing(texts));
  });
});

describe('runner accounts', () => {
  const rules = [{ apiGroups: [''], resources: ['secrets'], verbs: ['*'] }];
  const roles = [
    { metadata: { name: 'tf-runner-role' }, rules },
    { metadata: { name: 'nigari-runner' }, rules },
    { metadata: { name: 'own', namespace: 'team' }, rules },
    { metadata: { name: 'view' }, rules: [{ ...rules[0], verbs: ['get'] }] },
    { metadata: { name: 'backend' }, rules: [{ ...rules[0], verbs: ['get', 'list', 'create', 'update', 'delete'] }] },
    { metadata: { name: 'rest' }, rules: [{ ...rules[0], verbs: ['watch', 'patch'] }] },
    { metadata: { name: 'aggregated' }, rules: null },
  ];
  const account = { kind: 'ServiceAccount', name: 'tf-runner', namespace: 'team' };
  const bind = (name, namespace?, subject = account, kind = 'ClusterRole') => ({
    metadata: { namespace },
    roleRef: { kind, name },
    subjects: [subject],
  });
  const found = (bindings, spec = {}) =>
    messages(
      accountFindings([{ namespace: 'team', spec }], { accounts: [{ metadata: account }], roles, bindings }, true),
    );

  test.each([
    [[bind('tf-runner-role')], ['only from tf-runner-role']],
    [[bind('tf-runner-role'), bind('view', 'team'), bind('aggregated')], ['only from tf-runner-role']],
    [[bind('tf-runner-role'), bind('nigari-runner', 'team')], []],
    [[bind('backend', 'team')], ['may not watch or patch Secrets']],
    [[bind('backend', 'team'), bind('tf-runner-role')], ['only from tf-runner-role']],
    [[bind('backend', 'team'), bind('rest', 'team')], []],
    [[bind('nigari-runner', 'other')], ['may not write Secrets']],
    [[bind('own', 'team')], ['may not write Secrets']],
    [[bind('own', 'team', { kind: 'ServiceAccount', name: 'tf-runner' }, 'Role')], []],
    [[bind('nigari-runner', 'team', { kind: 'Group', name: 'system:serviceaccounts:team' })], []],
    [[bind('nigari-runner', 'team', { kind: 'User', name: 'system:serviceaccount:team:tf-runner' })], []],
  ])('bound by %j: %j', (bindings, texts) => expect(found(bindings)).toEqual(containing(texts)));

  test("a phase's own account is checked too", () => {
    const spec = { phases: { apply: { serviceAccountName: 'writer' } } };
    expect(found([bind('nigari-runner')], spec)).toEqual(containing(['team/writer does not exist']));
  });
});
