import type { Problem } from '../problem.ts';
import type { RunAttribution } from './attribution.ts';
import type { Cause, PartialScope, SavedPlan, Stamp } from './plan.ts';
import type { Comparison, MergeVerdict } from './previews.ts';

export interface Approval {
  by: string;
  via: 'auto' | 'spec' | 'command' | 'merge' | 'rollout';
}

/** An approval given with `nigari approve`. It holds for one run's stored plan only. */
export interface GivenApproval {
  run: number;
  planId: string;
  planHash: string;
  by: string;
  /** By the approver's clock. */
  at?: number;
  /** Set by `nigari rollout`. For a preview, `run` is 0 and `planId` is the preview's ID. */
  rollout?: { id: string; cancelled?: boolean };
}

/** Milliseconds by phase. */
export type Timings = Record<string, number>;

/** One plan with changes and what became of it, or one failure to plan. */
export interface Run extends RunAttribution {
  number: number;
  result: 'pending' | 'applying' | 'applied' | 'failed' | 'superseded';
  cause: Cause;
  stamp: Stamp;
  plan?: SavedPlan;
  /** When the plan's file was made, and for which generation of the object. */
  made?: { at: number; generation: number };
  partial?: PartialScope;
  /** The waiting plan that this run has superseded. */
  replaces?: { run: number; planId: string; differences: string[] };
  /** The revisions for which this was the first plan: an upstream-style ID that names one of them approves it. */
  firstFor: string[];
  /** Plan files with the same ID that this run held before. Their approval carries over. */
  earlierHashes: string[];
  /** The saved plan can no longer be applied, and has to be made again. */
  stale?: boolean;
  /** What its apply found wrong with it. */
  whyStale?: string;
  /** Why this plan needs a person's approval even under `auto`. */
  hold?: string;
  /** The hooks that have stopped its apply. Only `nigari approve` lets it go on past them. */
  heldBy?: string[];
  warnings?: string[];
  /** It is drift that has come back after each repair. */
  recurs?: boolean;
  /** Its plan was made while a dependency was not ready, and is made again once that is. */
  hotfix?: boolean;
  merge?: MergeVerdict;
  /** The ID of the rollout that has approved it, or has stopped at it. */
  rollout?: string;
  /** How its plan compares with the previews that an approval may rest on. */
  compared?: Comparison[];
  /** Those who have approved it so far, where the guardrails want more than one. */
  approvers?: string[];
  approval?: Approval;
  error?: Problem;
  /** The jobs whose logs belong to this run. */
  jobs: string[];
  /** Those of them that were to apply its plan. */
  applyJobs?: string[];
  startedAt: number;
  finishedAt?: number;
  timings: Timings;
}

export type PlannedRun = Run & { plan: SavedPlan };
