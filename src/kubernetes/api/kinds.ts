// The kinds that nigari reads and writes, and the parts of them that it looks at.

import { terraformApiVersion } from '../../model/objects.ts';
import { setApiVersion } from '../../model/sets.ts';

export interface Kind {
  apiVersion: string;
  kind: string;
  plural: string;
}

const kind = (apiVersion: string, name: string, plural = `${name.toLowerCase()}s`): Kind => ({
  apiVersion,
  kind: name,
  plural,
});

export const kinds = {
  Terraform: kind(terraformApiVersion, 'Terraform'),
  TerraformRun: kind('nigari.dev/v1alpha1', 'TerraformRun'),
  TerraformPlan: kind('nigari.dev/v1alpha1', 'TerraformPlan'),
  TerraformSet: kind(setApiVersion, 'TerraformSet'),
  ExternalArtifact: kind('source.toolkit.fluxcd.io/v1', 'ExternalArtifact'),
  Secret: kind('v1', 'Secret'),
  ConfigMap: kind('v1', 'ConfigMap'),
  Pod: kind('v1', 'Pod'),
  PersistentVolumeClaim: kind('v1', 'PersistentVolumeClaim'),
  PodDisruptionBudget: kind('policy/v1', 'PodDisruptionBudget'),
  ServiceAccount: kind('v1', 'ServiceAccount'),
  Namespace: kind('v1', 'Namespace'),
  Event: kind('v1', 'Event'),
  Lease: kind('coordination.k8s.io/v1', 'Lease'),
  SelfSubjectReview: kind('authentication.k8s.io/v1', 'SelfSubjectReview'),
  SelfSubjectAccessReview: kind('authorization.k8s.io/v1', 'SelfSubjectAccessReview'),
};

export const sourceKinds = {
  GitRepository: kind('source.toolkit.fluxcd.io/v1', 'GitRepository', 'gitrepositories'),
  OCIRepository: kind('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'ocirepositories'),
  Bucket: kind('source.toolkit.fluxcd.io/v1', 'Bucket'),
};

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
}

export interface Metadata {
  name: string;
  namespace: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  finalizers?: string[];
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
}

export interface KubeObject {
  metadata: Metadata;
}

/** A Secret or ConfigMap. */
export interface DataResource extends KubeObject {
  type?: string;
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

export const ownedBy = ({ name, uid }: { name: string; uid: string }): OwnerReference[] => [
  { apiVersion: terraformApiVersion, kind: 'Terraform', name, uid },
];
