import type { Judgement } from '../guardrails.ts';
import type { BlobRef } from './blobs.ts';

/** Identifies the inputs of a plan without revealing them. */
export interface Stamp {
  fingerprint: string;
  /** A short HMAC for each input, by its name for people. */
  parts: Record<string, string>;
  revision: string;
  /** The digest of the source tree. */
  tree: string;
  destroy: boolean;
  /** Optional Secrets and ConfigMaps that do not exist. */
  absent: string[];
  /** The variables that came from the environment of nigari's own process. */
  passed?: string[];
}

export interface Cause {
  kind: 'first' | 'inputs' | 'drift' | 'retry';
  /** For `inputs`: the names of those that changed. */
  changed: string[];
}

export type ChangeAction =
  'create' | 'update' | 'replace' | 'delete' | 'read' | 'import' | 'move' | 'forget' | 'output';

export interface PlanSummary {
  counts: Partial<Record<ChangeAction, number>>;
  /** The first few changes, destructive ones first. */
  changes: { action: ChangeAction; address: string }[];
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
  copy?: BlobRef;
  payload?: BlobRef;
  changes?: BlobRef;
  guardrails?: Judgement;
  remote?: RemoteRun;
  /** A hash of the folders whose absolute paths it may hold. */
  folders?: string;
  /** As in a preview. */
  effect?: string;
}

/** The versions of providers and remote modules, by their names for people. */
export type Versions = Record<string, string>;
