// Labels, annotations and names. They are stored, so they do not change between releases.
import { sha256 } from '../../support/hash.ts';

export const finalizer = 'finalizers.tf.contrib.fluxcd.io';
export const dependantFinalizer = 'tf.dependency.of.';

export const labels = {
  /** The uid of the Terraform object that something was stored for. */
  owner: 'nigari.dev/owner',
  terraform: 'nigari.dev/terraform',
  /** `latest`, `history` or `backup` on a TerraformRun; `job`, `source`, `archive`, `pack` or a kind of blob on a Secret. */
  record: 'nigari.dev/record',
  /** On a job's Secret: the runner that it is for. On a runner pod: its own name. */
  runner: 'nigari.dev/runner',
  /** Equal on runner pods that can take each other's jobs. */
  pool: 'nigari.dev/pool',
  shard: 'nigari.dev/shard',
  /** On a run that waits for an archive: a hash of where that is. */
  archive: 'nigari.dev/archive',
} as const;

export const annotations = {
  reconcile: 'reconcile.fluxcd.io/requestedAt',
  replan: 'nigari.dev/replan',
  order: 'nigari.dev/order',
  /** On a Terraform object: the job to stop. On that job's Secret: that it has been told to. */
  cancel: 'nigari.dev/cancel',
  /** On a Terraform object: the ID of that job and, after a space, who says that they asked. Nothing checks the name. */
  cancelledBy: 'nigari.dev/cancelled-by',
  /** On a run that waits for an archive: its ID there. */
  apply: 'nigari.dev/apply',
  findings: 'nigari.dev/findings',
  findingsSeal: 'nigari.dev/findings-seal',
  /** On a Terraform object that has had resources. It outlasts the records when a namespace is emptied. */
  applied: 'nigari.dev/applied',
  /** On a Terraform object: the lineage of its state, for a restore that brings the object before its records. */
  lineage: 'nigari.dev/state-lineage',
  /** On a Terraform object that destroys on deletion: its first resources and where its state is, as JSON. */
  resources: 'nigari.dev/resources',
  /** On a TerraformRun: a copy of what belongs in its status, which backups leave out. */
  backup: 'nigari.dev/backup',
  savedAt: 'nigari.dev/saved-at',
  ownerName: 'nigari.dev/owner-name',
  hash: 'nigari.dev/hash',
  chunks: 'nigari.dev/chunks',
  phase: 'nigari.dev/phase',
  heartbeat: 'nigari.dev/heartbeat',
  process: 'nigari.dev/process',
  engine: 'nigari.dev/engine',
  /** On a job's Secret: the controller's signature of the runner that it was given to. */
  assignment: 'nigari.dev/assignment',
  /** On a job's Secret: when it was given to its runner. */
  assignedAt: 'nigari.dev/assigned-at',
  /** On a job's Secret: its runner was already running then. */
  warm: 'nigari.dev/warm',
  /** On a job's Secret: its runner may not take it until that is protected from eviction. */
  reserved: 'nigari.dev/reserved',
  /** On an ended job's Secret: `failed`, or `unsaved` if its runner has the only copy of some state. */
  aftermath: 'nigari.dev/aftermath',
  /** On a runner pod: its service account and, after a space, a hash of what that was when the pod was created. */
  account: 'nigari.dev/service-account',
  /** On a runner pod that may not be evicted: the annotations to put back afterwards, as JSON. */
  protected: 'nigari.dev/protected',
  keepIfFailed: 'nigari.dev/keep-if-failed',
} as const;

/** Cuts a name as tofu-controller does, and keeps it distinct with a hash. */
export const shorten = (name: string, limit: number): string =>
  name.length <= limit ? name : `${name.slice(0, limit - 17).replace(/\.$/, '-')}-${sha256(name).slice(0, 16)}`;

export const labelValue = (value: string): string => shorten(value, 63);

/** The run that holds the ledger is `latest`; earlier ones have their number. */
export const runName = (name: string, run: number | string): string => `${shorten(name, 230)}.${run}`;

export const jobName = (id: string): string => `nigari-job-${id}`;

/** The labels and annotations that tie something to its Terraform object. */
export const belongingTo = (object: { name: string; uid: string }, record: string) => ({
  labels: { [labels.owner]: object.uid, [labels.terraform]: labelValue(object.name), [labels.record]: record },
  annotations: { [annotations.ownerName]: object.name },
});

/** The group, in a cache, of all that is stored under an object's name, whichever uid it had. */
export const storedFor = ({ namespace, name }: { namespace: string; name: string }): string =>
  `for ${namespace}/${name}`;

export function ownerNameOf({
  namespace,
  annotations: noted,
}: {
  namespace: string;
  annotations?: Record<string, string>;
}) {
  const name = noted?.[annotations.ownerName];
  return name === undefined ? undefined : { namespace, name };
}
