import type { Judgement } from '../guardrails.ts';
import type { BlobRef } from './blobs.ts';

/** Identifies the inputs of a plan without revealing them. */
export interface Stamp {
  fingerprint: string;
  /** A short HMAC for each input, by its name for people. */
  parts: Record<string, string>;
  revision: string;
  /** The revision of each source in the source's `spec.include`, by name. */
  includedRevisions?: Record<string, string>;
  /** The digest of the source tree. */
  tree: string;
  destroy: boolean;
  /** Optional Secrets and ConfigMaps that do not exist. */
  absent: string[];
  /** The variables that came from the environment of nigari's own process. */
  passed?: string[];
  /** The parts that credentials were left out of. */
  rotating?: string[];
  /** Why every file of the source counts, with file and line. */
  wholeSource?: string;
  /** While a file of the module cannot be parsed: an HMAC of the files that it is known to read. */
  ownFiles?: string;
  /** If `tree` is only a part of the source: a short HMAC of each folder and file that it was taken from. */
  captured?: string[];
  /** A unit whose dependencies without outputs all have `mock_outputs`, so that it can be planned before them. */
  onMocks?: boolean;
}

export interface Cause {
  /** `partial`: a person asked for a partial plan. `rest`: one was applied, and this is what it left out. */
  kind: 'first' | 'inputs' | 'drift' | 'retry' | 'partial' | 'rest';
  /** For `inputs`: the names of those that changed. */
  changed: string[];
}

/** What `nigari replan --target --replace` asks for. */
export interface PartialScope {
  targets: string[];
  replace: string[];
}

export type ChangeAction =
  'create' | 'update' | 'replace' | 'delete' | 'read' | 'import' | 'move' | 'forget' | 'invoke' | 'output';

/** The steps of a replacement, in their order. */
export type Replacement = 'destroy-then-create' | 'create-then-destroy' | 'forget-then-create' | 'create-then-forget';

/** A change without its values. Earlier releases stored only the action and the address in a summary. */
export interface ListedChange {
  action: ChangeAction;
  address: string;
  /** The key of a deposed object, which a half-failed replacement left behind. The live object is not meant. */
  deposed?: string;
  replacement?: Replacement;
  /** It is imported, whatever else happens to it. */
  imported?: boolean;
  movedFrom?: string;
}

export interface PlanSummary {
  /** A resource that is imported or moved, and changed as well, counts under both. */
  counts: Partial<Record<ChangeAction, number>>;
  /** The number of changes, where that is less than the sum of the counts. */
  total?: number;
  /** The first few changes, destructive ones first. */
  changes: ListedChange[];
}

export interface StateVersion {
  lineage: string;
  serial: number;
}

/** A plan that Terraform Cloud or Enterprise made on its own machines. */
export interface RemoteRun {
  url?: string;
  /** Whether the service keeps the plan. If not, it is made again before the apply, and must have the same ID. */
  saved: boolean;
}

/** The outputs after an apply that changes some. */
export interface OutputChanges {
  blob: BlobRef;
  removed?: string[];
  /** The plan destroys everything, and the Secret of outputs goes with that. */
  destroys?: boolean;
}

export interface SavedPlan {
  id: string;
  summary: PlanSummary;
  /** A hash of all its addresses and actions, if the summary lists only some. */
  scope?: string;
  /** `empty`: it held no resources and no outputs. */
  state: StateVersion & { empty?: boolean };
  file: BlobRef;
  attachments: BlobRef;
  text: BlobRef;
  /** Where the reports of hooks begin in `text`, in characters. */
  reportsAt?: number;
  /** The parts of the fingerprint that the runner knew how to act on, of those that an earlier release would ignore. */
  honoured?: string[];
  copy?: BlobRef;
  payload?: BlobRef;
  changes?: BlobRef;
  outputs?: OutputChanges;
  guardrails?: Judgement;
  remote?: RemoteRun;
  /** A hash of the folders whose absolute paths it holds. */
  folders?: string;
  /** Equal for two plans or previews of an object that change the same things in the same way. */
  effect?: string;
  /** Equal for two plans of one state that differ at most in planned values. */
  outline?: string;
  /** What the plan file holds that may expire: HMACs of its values and of its backend, and whether it has read any such. */
  frozen?: { values: string; backend: string; reads: boolean };
}

/** The versions of providers and remote modules, by their names for people. */
export type Versions = Record<string, string>;
