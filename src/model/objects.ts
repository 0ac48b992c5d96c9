import type { Problem } from './problem.ts';
import type { Canceller } from './records/attribution.ts';
import type { Imposed } from './schema/guardrails.ts';
import type { TerraformSpec } from './schema/terraform.ts';

export const terraformApiVersion = 'infra.contrib.fluxcd.io/v1alpha2';

export interface ObjectName {
  namespace: string;
  name: string;
}

/** `namespace/name`. */
export const keyOf = ({ namespace, name }: ObjectName): string => `${namespace}/${name}`;

/** `Kind/namespace/name`: names an object of any kind in messages and in change notices. */
export const idOf = (kind: string, object: ObjectName): string => `${kind}/${keyOf(object)}`;

/** The `namespace/name` in an ID. */
export const keyInId = (id: string): string => id.slice(id.indexOf('/') + 1);

/** Whether an object has the namespace and the name, as far as those are given. */
export const isSelectedBy = ({ namespace, name }: Partial<ObjectName>, object: ObjectName): boolean =>
  object.namespace === (namespace ?? object.namespace) && object.name === (name ?? object.name);

export function nameFromKey(key: string): ObjectName {
  const [namespace = '', name = ''] = key.split('/');
  return { namespace, name };
}

/** A Terraform object as its home holds it. */
export interface Terraform extends ObjectName {
  uid: string;
  generation: number;
  spec: TerraformSpec;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  /** The newest request of each kind: a token, a state command as JSON, or the ID of the job to cancel. */
  requests: { replan?: string; reconcile?: string; order?: string; cancel?: string };
  canceller?: Canceller;
  /** The operator's guardrails for it, where a controller has read them. */
  imposed?: Imposed[];
  /** Why the manifest cannot be acted on. */
  problem?: Problem;
  /** Where two files disagree about the object, or about something that it reads. */
  definedTwice?: { message: string; once?: boolean }[];
  /** Set once the object has been deleted and only waits for nigari to let go of it. */
  deletion?: {
    /** The objects that have to go first. */
    dependants: string[];
    /** Known apart from the records, which may have been deleted first. */
    hadResources: boolean;
  };
  /** Set when another controller runs the object, so that only its status can be known. */
  elsewhere?: {
    ready: boolean;
    failed: boolean;
    /** A hash of its waiting plan or its preview. */
    mark?: string;
  };
}

/** An object whose manifest is gone is kept for its records, and does not count. */
export const stillExists = (object: Terraform | undefined): object is Terraform =>
  object !== undefined && object.problem?.reason !== 'ManifestMissing';

export type DataKind = 'Secret' | 'ConfigMap';

/** A Secret or ConfigMap. */
export interface DataObject {
  /** Base64 values. */
  data: Record<string, string>;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  /** The uid of the Terraform object whose outputs these are. */
  owner?: string;
}

/** On an outputs Secret: the keys, joined by commas, whose values are not sensitive. */
export const plainKeysAnnotation = 'nigari.dev/plain-keys';

/** Beside an output that is not a string, the key with this ending holds the engine's type. */
export const typeSuffix = '__type';

/** A replan request whose token starts with this asks for a shell in the runner first. */
export const breakGlassToken = 'break-glass-';

export const breakGlassAnnotation = 'break-the-glass.tf-controller/requestedAt';

/** Whether the object is itself a preview, which tofu-controller's Branch Planner has left behind. */
export const isUpstreamPreview = ({ labels }: { labels?: Record<string, string> }): boolean =>
  labels?.['infra.weave.works/branch-planner'] !== undefined;

// The console's pages, for links in comments and notifications.

export const objectLink = (base: string | undefined, { namespace, name }: ObjectName): string | undefined =>
  base && `${base}/terraforms/${namespace}/${name}`;

export const previewLink = (base: string | undefined, object: ObjectName, pull: number): string | undefined =>
  base && `${objectLink(base, object)}/pulls/${pull}`;
