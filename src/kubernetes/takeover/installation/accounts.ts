// Whether each runner's service account works, now and once tofu-controller is uninstalled.
import { keyOf, type ObjectName, type Terraform } from '../../../model/objects.ts';
import { phaseNames } from '../../../model/phases.ts';
import type { KubeObject } from '../../api/kinds.ts';
import { isFromUpstreamChart } from '../../install/existing.ts';
import { type Finding, outlivesRelease, releaseOf } from './finding.ts';

/** A Role, or a ClusterRole if it has no namespace. */
export interface Role extends KubeObject {
  rules?: { apiGroups?: string[]; resources?: string[]; verbs: string[]; resourceNames?: string[] }[] | null;
}

export interface Binding extends KubeObject {
  roleRef: { kind: string; name: string };
  subjects?: { kind: string; name: string; namespace?: string }[];
}

export interface Access {
  accounts: KubeObject[];
  roles: Role[];
  bindings: Binding[];
}

const upstreamRole = 'tf-runner-role';

function accountsOf({ namespace, spec }: Terraform): ObjectName[] {
  const names = phaseNames.map(
    (phase) => spec.phases?.[phase]?.serviceAccountName || spec.serviceAccountName || 'tf-runner',
  );
  return [...new Set(names)].map((name) => ({ namespace, name }));
}

const covers = (list: string[] | undefined, value: string) => Boolean(list?.includes(value) || list?.includes('*'));

/** A runner watches for its job, which is a Secret, and patches it. tofu-controller's runner got its job over gRPC. */
const runnerVerbs = ['get', 'list', 'watch', 'create', 'update', 'patch'];

function missingVerbs(roles: Role[]): string[] {
  const onSecrets = roles
    .flatMap(({ rules }) => rules ?? [])
    .filter(
      ({ apiGroups, resources, resourceNames }) =>
        covers(apiGroups, '') && covers(resources, 'secrets') && !resourceNames?.length,
    );
  return runnerVerbs.filter((verb) => !onSecrets.some(({ verbs }) => covers(verbs, verb)));
}

function binds({ metadata, subjects = [] }: Binding, { namespace, name }: ObjectName): boolean {
  if (metadata.namespace && metadata.namespace !== namespace) return false;
  const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`];
  return subjects.some((subject) => {
    if (subject.kind === 'Group') return groups.includes(subject.name);
    if (subject.kind === 'User') return subject.name === `system:serviceaccount:${namespace}:${name}`;
    return subject.name === name && (subject.namespace || metadata.namespace) === namespace;
  });
}

function rolesOf(account: ObjectName, { roles, bindings }: Access): Role[] {
  return bindings
    .filter((binding) => binds(binding, account))
    .flatMap(({ roleRef }) =>
      roles.filter(
        ({ metadata }) =>
          metadata.name === roleRef.name &&
          (metadata.namespace || '') === (roleRef.kind === 'Role' ? account.namespace : ''),
      ),
    );
}

function cureFor({ namespace, name }: ObjectName): string {
  return name === 'tf-runner'
    ? `Add ${namespace} to the chart's runner.namespaces, or give nigari install --runner-namespace ${namespace}.`
    : `Bind it with: kubectl -n ${namespace} create rolebinding nigari-${name} --clusterrole nigari-runner --serviceaccount ${namespace}:${name}`;
}

function problemsOf(name: ObjectName, access: Access, isInstalled: boolean): string[] {
  const account = access.accounts.find(({ metadata }) => keyOf(metadata) === keyOf(name));
  if (!account) return [`does not exist. ${name.name === 'tf-runner' ? '' : 'Create it. '}${cureFor(name)}`];
  const roles = rolesOf(name, access);
  const problems: string[] = [];
  const missing = missingVerbs(roles);
  if (missing.length) {
    const verbs = missing.includes('update') ? 'write' : missing.join(' or ');
    problems.push(`may not ${verbs} Secrets there, as a runner must. ${cureFor(name)}`);
  } else if (
    missingVerbs(roles.filter(({ metadata }) => metadata.name !== upstreamRole || metadata.namespace)).length
  ) {
    const isBoundByChart = !isInstalled && name.name === 'tf-runner' && isFromUpstreamChart(account);
    const cure = isBoundByChart ? 'Installing nigari binds it, unless you list other namespaces.' : cureFor(name);
    problems.push(`has its rights only from ${upstreamRole}, which is removed with tofu-controller. ${cure}`);
  }
  if (isFromUpstreamChart(account) && !outlivesRelease(account))
    problems.push(
      `is deleted with the Helm release ${releaseOf(account) ?? 'of tofu-controller'}. Upgrade that release with helm.sh/resource-policy: keep in its runner.serviceAccount.annotations.`,
    );
  return problems;
}

export function accountFindings(objects: Terraform[], access: Access, isInstalled: boolean): Finding[] {
  const used = new Map(objects.flatMap(accountsOf).map((name) => [keyOf(name), name]));
  return [...used].flatMap(([key, name]) =>
    problemsOf(name, access, isInstalled).map((problem) => ({
      message: `The service account ${key} ${problem}`,
      blocks: true,
    })),
  );
}
