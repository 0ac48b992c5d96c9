// Whether NetworkPolicies let one pod connect to another. Only the rules for incoming connections are read.
import type { Api } from '../api/api.ts';
import type { Kind, KubeObject } from '../api/kinds.ts';
import { releaseLabels } from './chart.ts';

type Labels = Record<string, string>;

interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

interface Rule {
  from?: { namespaceSelector?: LabelSelector; podSelector?: LabelSelector }[];
  ports?: { protocol?: string; port?: number | string; endPort?: number }[];
}

export interface NetworkPolicy extends KubeObject {
  spec: { podSelector?: LabelSelector; policyTypes?: string[]; ingress?: Rule[] };
}

export interface Peer {
  namespace: string;
  namespaceLabels: Labels;
  labels: Labels;
}

/** The pods and the port that serve artifacts, as Flux's manifests have them. */
const sourceController = {
  labels: {
    app: 'source-controller',
    'app.kubernetes.io/component': 'source-controller',
    'app.kubernetes.io/part-of': 'flux',
  },
  port: 9090,
  portName: 'http',
};

const policyKind: Kind = { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', plural: 'networkpolicies' };

export const policiesIn = (api: Api, namespace: string) => api.list<NetworkPolicy>(policyKind, namespace);

function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Labels): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const holds = Object.hasOwn(labels, key) && (!values?.length || values.includes(labels[key] ?? ''));
      return holds === (operator === 'In' || operator === 'Exists');
    })
  );
}

const isolates = ({ spec }: NetworkPolicy) =>
  (spec.policyTypes?.includes('Ingress') ?? true) && selects(spec.podSelector ?? {}, sourceController.labels);

function opensPort({ ports }: Rule): boolean {
  const { port: wanted, portName } = sourceController;
  if (!ports?.length) return true;
  return ports.some(({ protocol = 'TCP', port = wanted, endPort }) => {
    if (protocol !== 'TCP') return false;
    return typeof port === 'string' ? port === portName : port <= wanted && wanted <= (endPort ?? port);
  });
}

/** An `ipBlock` admits nobody here, since a pod's address changes. */
function admits({ from }: Rule, policyNamespace: string, peer: Peer): boolean {
  if (!from?.length) return true;
  return from.some(({ namespaceSelector, podSelector }) => {
    const inNamespace = namespaceSelector
      ? selects(namespaceSelector, peer.namespaceLabels)
      : Boolean(podSelector) && peer.namespace === policyNamespace;
    return inNamespace && selects(podSelector ?? {}, peer.labels);
  });
}

/** `policies` are those of source-controller's namespace. */
export function reachesArtifacts(policies: NetworkPolicy[], peer: Peer): boolean {
  const applying = policies.filter(isolates);
  return (
    !applying.length ||
    applying.some(({ metadata, spec }) =>
      spec.ingress?.some((rule) => opensPort(rule) && admits(rule, metadata.namespace, peer)),
    )
  );
}

/** As the only policy on source-controller, nigari's would shut out every other client. So its own do not count. */
export const needsOwnPolicy = (policies: NetworkPolicy[]): boolean =>
  policies.some(
    (policy) =>
      policy.metadata.labels?.['app.kubernetes.io/name'] !== releaseLabels['app.kubernetes.io/name'] &&
      isolates(policy),
  );
