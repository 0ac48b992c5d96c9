// The kinds that nigari reads and writes, and the parts of them that it looks at.

import { terraformApiVersion } from '../../model/objects.ts';
import { setApiVersion } from '../../model/sets.ts';

export interface Kind {
  apiVersion: string;
  kind: string;
  plural: string;
}

export const kindOf = (apiVersion: string, name: string, plural = `${name.toLowerCase()}s`): Kind => ({
  apiVersion,
  kind: name,
  plural,
});

export const kinds = {
  Terraform: kindOf(terraformApiVersion, 'Terraform'),
  TerraformRun: kindOf('nigari.dev/v1alpha1', 'TerraformRun'),
  TerraformPlan: kindOf('nigari.dev/v1alpha1', 'TerraformPlan'),
  TerraformSet: kindOf(setApiVersion, 'TerraformSet'),
  ExternalArtifact: kindOf('source.toolkit.fluxcd.io/v1', 'ExternalArtifact'),
  Secret: kindOf('v1', 'Secret'),
  ConfigMap: kindOf('v1', 'ConfigMap'),
  Pod: kindOf('v1', 'Pod'),
  PersistentVolumeClaim: kindOf('v1', 'PersistentVolumeClaim'),
  PodDisruptionBudget: kindOf('policy/v1', 'PodDisruptionBudget'),
  ServiceAccount: kindOf('v1', 'ServiceAccount'),
  Namespace: kindOf('v1', 'Namespace'),
  Event: kindOf('v1', 'Event'),
  Lease: kindOf('coordination.k8s.io/v1', 'Lease'),
  SelfSubjectReview: kindOf('authentication.k8s.io/v1', 'SelfSubjectReview'),
  SelfSubjectAccessReview: kindOf('authorization.k8s.io/v1', 'SelfSubjectAccessReview'),
};

export const sourceKinds = {
  GitRepository: kindOf('source.toolkit.fluxcd.io/v1', 'GitRepository', 'gitrepositories'),
  OCIRepository: kindOf('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'ocirepositories'),
  Bucket: kindOf('source.toolkit.fluxcd.io/v1', 'Bucket'),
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
