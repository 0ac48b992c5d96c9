// What `nigari install` applies: the chart as it renders by default, without Helm. A test holds the two equal.
import manifest from '../../../package.json' with { type: 'json' };
import { chartFile, type Manifest, metadata } from './chart.ts';
import { artifactAccess, controllerWorkload, defaultRepository } from './controller.ts';
import { crds } from './crds.ts';
import { rbac } from './rbac.ts';

export type { Manifest };

export interface InstallOptions {
  namespace: string;
  image?: string;
  sources: 'flux' | 'native';
  /** Each gets a tf-runner service account. */
  runnerNamespaces?: string[];
  /** The namespaces whose tf-runner exists and is not ours. It only gets the binding. */
  foreignAccounts?: string[];
  engine?: string;
  /** Flux's namespace, if it has network policies that the controller must be let through. */
  fluxNamespace?: string;
  archive?: string;
  keepApplies?: number;
}

/** The objects, in an order in which they can be applied. */
export function installManifests(options: InstallOptions): Manifest[] {
  const { namespace, sources, fluxNamespace, archive, keepApplies, engine } = options;
  const moreArgs = [
    ...(engine ? [`--engine=${engine}`] : []),
    ...(archive ? [`--archive=${archive}`] : []),
    ...(keepApplies ? [`--keep-applies=${keepApplies}`] : []),
  ];
  const { image = `${defaultRepository()}:${manifest.version}`, runnerNamespaces = ['default'] } = options;
  const behindPolicies = sources === 'flux' && fluxNamespace && fluxNamespace !== namespace;
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    ...crds({ sources: sources === 'native' }),
    ...approvalPolicy(),
    ...rbac(namespace, sources, runnerNamespaces, options.foreignAccounts),
    ...(behindPolicies ? [artifactAccess(namespace, fluxNamespace)] : []),
    ...controllerWorkload(namespace, image, sources, moreArgs),
  ];
}

function approvalPolicy(): Manifest[] {
  const name = 'nigari-approval';
  const head = (kind: string) => ({ apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: metadata(name) });
  return [
    { ...head('ValidatingAdmissionPolicy'), spec: chartFile('files/approval-policy.yaml') },
    { ...head('ValidatingAdmissionPolicyBinding'), spec: { policyName: name, validationActions: ['Deny'] } },
  ];
}
