// Plans of pull requests. They are kept in their object's ledger, and no decision about the object reads them.
import type { Judgement } from '../guardrails.ts';
import type { BlobRef } from './blobs.ts';
import type { PlanSummary } from './plan.ts';

export interface PreviewRequest {
  pull: number;
  commit: string;
  /** Changes whenever the plan has to be made again. */
  key: string;
  /** The pull request changes the object's own manifest. */
  manifest?: boolean;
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

export interface Preview extends PreviewRequest {
  fingerprint: string;
  job: string;
  at: number;
  /** With neither `plan` nor `error`, there are no changes. */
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
}
