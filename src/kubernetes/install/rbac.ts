import { chartFile, type Manifest, metadata } from './chart.ts';

type RuleSet = 'controller' | 'nativeSources' | 'podRunner' | 'home' | 'runner' | 'read' | 'plans' | 'edit' | 'approve';

const apiGroup = 'rbac.authorization.k8s.io';
const apiVersion = `${apiGroup}/v1`;

export function rbac(
  namespace: string,
  sources: 'flux' | 'native',
  runnerNamespaces: string[],
  foreignAccounts: string[] = [],
): Manifest[] {
  const rules = chartFile<Record<RuleSet, object[]>>('files/rules.yaml');
  const forSources = sources === 'native' ? rules.nativeSources : [];
  const account = serviceAccount('nigari', namespace);
  const controller = clusterRole('controller', [...rules.controller, ...rules.podRunner, ...forSources]);
  const home = { apiVersion, kind: 'Role', metadata: metadata('nigari-home', namespace), rules: rules.home };
  const runner = clusterRole('runner', rules.runner);
  return [
    account,
    controller,
    binding(controller, account),
    home,
    binding(home, account, namespace),
    runner,
    ...runnerNamespaces.flatMap((tenant) => {
      const tenantAccount = serviceAccount('tf-runner', tenant);
      return [...(foreignAccounts.includes(tenant) ? [] : [tenantAccount]), binding(runner, tenantAccount, tenant)];
    }),
    clusterRole('viewer', rules.read, ['view']),
    clusterRole('editor', [...rules.read, ...rules.plans, ...rules.edit], ['edit', 'admin']),
    clusterRole('approver', [...rules.read, ...rules.plans, ...rules.approve]),
  ];
}

function serviceAccount(name: string, namespace: string): Manifest {
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: metadata(name, namespace) };
}

function clusterRole(name: string, rules: object[], aggregateTo: string[] = []): Manifest {
  const labels = Object.fromEntries(aggregateTo.map((role) => [`${apiGroup}/aggregate-to-${role}`, 'true']));
  return { apiVersion, kind: 'ClusterRole', metadata: metadata(`nigari-${name}`, undefined, labels), rules };
}

function binding(role: Manifest, account: Manifest, namespace?: string): Manifest {
  return {
    apiVersion,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: metadata(role.metadata.name, namespace),
    roleRef: { apiGroup, kind: role.kind, name: role.metadata.name },
    subjects: [{ kind: account.kind, name: account.metadata.name, namespace: account.metadata.namespace }],
  };
}
