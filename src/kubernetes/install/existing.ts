// What `nigari install` reads from the cluster, as the chart does in templates/_cluster.tpl.

import type { Api } from '../api/api.ts';
import { type KubeObject, kinds } from '../api/kinds.ts';
import { releaseLabels } from './chart.ts';
import type { InstallOptions } from './manifests.ts';
import { needsOwnPolicy, policiesIn } from './network-policy.ts';

export const isFromUpstreamChart = ({ metadata }: KubeObject): boolean =>
  /^(tofu|tf)-controller-/.test(metadata.labels?.['helm.sh/chart'] ?? '');

const isOurs = ({ metadata }: KubeObject) =>
  Object.entries(releaseLabels).every(([key, value]) => metadata.labels?.[key] === value);

/** Fills in the options that were not given, and names the runner accounts that are not ours to write. */
export async function fittedTo(api: Api, options: InstallOptions): Promise<InstallOptions> {
  const accounts = (await api.list<KubeObject>(kinds.ServiceAccount, undefined)).filter(
    ({ metadata }) => metadata.name === 'tf-runner',
  );
  const namespacesOf = (some: KubeObject[]) => some.map(({ metadata }) => metadata.namespace);
  const inherited = namespacesOf(accounts.filter(isFromUpstreamChart));
  const isIsolated = async () => options.sources === 'flux' && needsOwnPolicy(await policiesIn(api, 'flux-system'));
  return {
    ...options,
    fluxNamespace: options.fluxNamespace ?? ((await isIsolated()) ? 'flux-system' : undefined),
    runnerNamespaces: options.runnerNamespaces ?? [...new Set(['default', ...inherited])],
    foreignAccounts: namespacesOf(accounts.filter((account) => !isOurs(account))),
  };
}
