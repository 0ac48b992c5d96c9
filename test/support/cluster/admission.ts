import { expect } from 'vitest';

/** Has the API server refuse writes of the namespace's Secrets whose names hold `word`, until the result is called. */
export async function refuseSecrets({ api, namespace: name, kubectl }, word) {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const apply = (kind, plural, spec) =>
    api.apply({ apiVersion, plural }, { name }, { apiVersion, kind, metadata: { name }, spec });
  await apply('ValidatingAdmissionPolicy', 'validatingadmissionpolicies', {
    matchConstraints: {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } },
      resourceRules: [
        { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['secrets'] },
      ],
    },
    validations: [{ expression: `!object.metadata.name.contains('${word}')`, message: `Each ${word} is frozen.` }],
  });
  await apply('ValidatingAdmissionPolicyBinding', 'validatingadmissionpolicybindings', {
    policyName: name,
    validationActions: ['Deny'],
  });
  const tryWrite = () => kubectl('create', 'secret', 'generic', word, '--dry-run=server').catch(String);
  await expect.poll(tryWrite).toContain('frozen');
  return async () => {
    await kubectl('delete', 'validatingadmissionpolicybinding', name);
    await expect.poll(tryWrite).not.toContain('frozen');
  };
}
