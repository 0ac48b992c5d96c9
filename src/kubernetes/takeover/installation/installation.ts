// Checks what nigari needs around the objects: its CRD, its runners' accounts, and a way to Flux.

import { keyOf, type Terraform } from '../../../model/objects.ts';
import { type Api, isStatus, pathOf, unless } from '../../api/api.ts';
import { type KubeObject, kindOf, kinds } from '../../api/kinds.ts';
import { controllerLabels } from '../../install/controller.ts';
import { type Peer, policiesIn, reachesArtifacts } from '../../install/network-policy.ts';
import { accountFindings, type Binding, type Role } from './accounts.ts';
import { type Crd, crdFindings } from './crd.ts';
import { type Finding, releaseOf } from './finding.ts';

interface Deployment extends KubeObject {
  spec: { template: { metadata: { labels: Record<string, string> }; spec: { containers: { args?: string[] }[] } } };
}

interface Alert extends KubeObject {
  spec: { eventSources: { kind: string }[] };
}

const rbac = (name: string) => kindOf('rbac.authorization.k8s.io/v1', name);
const deployments = kindOf('apps/v1', 'Deployment');

const hasFlag = ({ spec }: Deployment, flag: string) =>
  spec.template.spec.containers.some(({ args }) => args?.some((arg) => arg.startsWith(flag)));

/** Before nigari is installed, its defaults are assumed. */
const anyWithout = (controllers: Deployment[], flag: string) =>
  !controllers.length || controllers.some((controller) => !hasFlag(controller, flag));

async function checkCrd(api: Api, controllers: Deployment[]): Promise<Finding[]> {
  const path = pathOf(kindOf('apiextensions.k8s.io/v1', 'CustomResourceDefinition'), {
    name: 'terraforms.infra.contrib.fluxcd.io',
  });
  const crd = await unless(api.send<Crd>('GET', path), 404);
  const releases = controllers.flatMap((controller) => releaseOf(controller) ?? []);
  return crd ? crdFindings(crd, releases) : [];
}

async function checkAccounts(api: Api, controllers: Deployment[], objects: Terraform[], namespace?: string) {
  if (!anyWithout(controllers, '--runner=process')) return [];
  const both = async <T>(name: string) => [
    ...(await api.list<T>(rbac(name), namespace)),
    ...(await api.list<T>(rbac(`Cluster${name}`), undefined)),
  ];
  const [accounts, roles, bindings] = await Promise.all([
    api.list<KubeObject>(kinds.ServiceAccount, namespace),
    both<Role>('Role'),
    both<Binding>('RoleBinding'),
  ]);
  return accountFindings(objects, { accounts, roles, bindings }, controllers.length > 0);
}

async function peerOf(api: Api, namespace: string, labels: Record<string, string>): Promise<Peer> {
  const found = await api.get<KubeObject>(kinds.Namespace, { namespace: '', name: namespace });
  return { namespace, labels, namespaceLabels: found?.metadata.labels ?? { 'kubernetes.io/metadata.name': namespace } };
}

async function checkNetwork(api: Api, controllers: Deployment[]): Promise<Finding[]> {
  const peers = await Promise.all(
    controllers.length
      ? controllers
          .filter((controller) => !hasFlag(controller, '--sources=native'))
          .map(({ metadata, spec }) => peerOf(api, metadata.namespace, spec.template.metadata.labels))
      : [peerOf(api, 'nigari-system', controllerLabels)],
  );
  const servers = await api.list<KubeObject>(deployments, undefined, 'app.kubernetes.io/component=source-controller');
  const lead = controllers.length ? 'It needs a NetworkPolicy of its own' : 'Install nigari with its NetworkPolicy';
  const findings: Finding[] = [];
  for (const flux of new Set(servers.length ? servers.map(({ metadata }) => metadata.namespace) : ['flux-system'])) {
    const policies = await policiesIn(api, flux);
    const cure = `flux.networkPolicy=true and flux.namespace=${flux} in the chart, or nigari install --flux-namespace ${flux}`;
    for (const { namespace } of peers.filter((peer) => !reachesArtifacts(policies, peer))) {
      const message = `The network policies in ${flux} keep a controller in ${namespace} from fetching artifacts. ${lead}: ${cure}.`;
      findings.push({ message, blocks: true });
    }
  }
  return findings;
}

/** tofu-controller's chart sends events to Flux by default, and nigari's does not. */
async function checkAlerts(api: Api, controllers: Deployment[], namespace?: string): Promise<Finding[]> {
  if (controllers.length && controllers.every((controller) => hasFlag(controller, '--events-addr'))) return [];
  const alerts = await unless(
    api.list<Alert>(kindOf('notification.toolkit.fluxcd.io/v1beta3', 'Alert'), namespace),
    404,
  );
  return (alerts ?? [])
    .filter(({ spec }) => spec.eventSources.some((source) => source.kind === 'Terraform'))
    .map(({ metadata }) => ({
      message: `The Alert ${keyOf(metadata)} gets no events from nigari unless the chart's eventsAddr is set.`,
      blocks: false,
    }));
}

async function ifAllowed(subject: string, check: () => Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await check();
  } catch (error) {
    if (!(isStatus(error, 403) && error instanceof Error)) throw error;
    return [{ message: `${subject} could not be checked: ${error.message}`, blocks: false }];
  }
}

export async function checkInstallation(api: Api, objects: Terraform[], namespace: string | undefined) {
  let controllers: Deployment[] = [];
  const unseen = await ifAllowed('Whether nigari is installed', async () => {
    controllers = await api.list<Deployment>(deployments, undefined, 'app.kubernetes.io/name=nigari');
    return [];
  });
  const checked = await Promise.all([
    ifAllowed('The Terraform CRD', () => checkCrd(api, controllers)),
    ifAllowed("The runners' service accounts", () => checkAccounts(api, controllers, objects, namespace)),
    ifAllowed("Flux's network policies", () => checkNetwork(api, controllers)),
    ifAllowed("Flux's Alerts", () => checkAlerts(api, controllers, namespace)),
  ]);
  const findings = [...unseen, ...checked.flat()];
  // The installation is what cures most of these, so they cannot stand in its way.
  const isBlocker = ({ blocks }: Finding) => blocks && controllers.length > 0;
  return {
    blockers: findings.filter(isBlocker).map(({ message }) => message),
    warnings: findings.filter((finding) => !isBlocker(finding)).map(({ message }) => message),
  };
}
