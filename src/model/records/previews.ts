// Plans that are only shown: of a pull request, or of an object whose dependencies have plans that wait. They are kept
// in their object's ledger. These are stored formats.

import type { Judgement } from '../guardrails.ts';
import type { BlobRef } from './blobs.ts';
import type { OutputChanges, PlanSummary } from './plan.ts';

/** In place of a pull request's number: the preview is of what follows from the dependencies' waiting plans. */
export const downstream = 0;

/** `partial`: some inputs are not known until a dependency is applied. `deferred`: it cannot be planned before that. */
export type Certainty = 'exact' | 'partial' | 'deferred';

export interface PreviewRequest {
  pull: number;
  commit: string;
  /** Changes whenever the plan has to be made again. */
  key: string;
  /** The pull request changes the object's own manifest. */
  manifest?: boolean;
  /** Present if it is to be made with planned outputs: the parts of the fingerprint that have unknown values. */
  open?: string[];
}

export interface PreviewPlan {
  /** Its list holds only what is destroyed or replaced. */
  summary: PlanSummary;
  text: BlobRef;
  reportsAt?: number;
  changes?: BlobRef;
  guardrails?: Judgement;
  /** Equal for two plans of an object that change the same things in the same way. */
  effect: string;
}

/** What a preview has besides its plan, for the objects after it and for its own real plan. */
export interface Forecast {
  /** Present if it was made with planned outputs. */
  certainty?: Certainty;
  /** Why it is not exact. */
  reason?: string;
  /** Equal for two previews of the same inputs and state that show the same. */
  id?: string;
  expected?: BlobRef;
  /** Absent if the outputs on record stay as they are. */
  outputs?: OutputChanges;
  /** Where its state is, as in `SeenState`. No other job may have seen that yet. */
  location?: string;
  server?: string;
}

/** How a real plan goes beyond a preview. */
export interface Comparison {
  /** The hash of the preview's `expected`. */
  expected: string;
  differences: string[];
}

export interface Preview extends PreviewRequest, Forecast {
  /** As in its stamp. A pull request's preview has none. */
  parts?: Record<string, string>;
  fingerprint: string;
  job: string;
  at: number;
  /** With neither `plan` nor `error`, one that is not deferred has no changes. */
  plan?: PreviewPlan;
  error?: string;
  /** Its runner was lost, for the first time. */
  again?: boolean;
  /** When its merge approved a plan. */
  approvedAt?: number;
  /** What became of it after the merge. */
  result?: string;
}

/** What the merge of a pull request means for a plan. */
export interface MergeVerdict {
  pull: number;
  /** Who merged, if the plan is the one that was shown. */
  by?: string;
  /** How the plan goes beyond a preview that was made with planned outputs. */
  differences?: string[];
}
