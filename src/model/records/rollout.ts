// One object's part in a rollout: an approval of waiting plans together with the previews that follow from them.
// This is a stored format.

import type { NotedApproval } from './attribution.ts';
import type { BlobRef } from './blobs.ts';

export type StepEnding =
  | 'applied'
  /** Its real plan has no changes. */
  | 'unchanged'
  /** Its real plan goes beyond the preview, or it had none. That plan waits for an approval of its own. */
  | 'stopped'
  | 'failed'
  /** The plan that was approved no longer waits. */
  | 'superseded'
  | 'cancelled'
  | 'expired'
  /** The step of a dependency has ended without its apply. */
  | 'lapsed';

/** What a preview has shown, and so what the real plan may do. */
export interface ShownPreview {
  expected: BlobRef;
  /** The parts of its fingerprint. */
  parts: Record<string, string>;
  /** The names of those that had unknown values. */
  open: string[];
  /** The names of the guardrails that held it. */
  holds: string[];
}

export interface RolloutStep {
  id: string;
  /** The rollout in which the object last had a step. It goes into `id`, so that no ID can be approved twice. */
  after?: string;
  /** `rollout`: the earlier rollout in which this person approved the very same plan or preview. */
  approvals: (NotedApproval & { rollout?: string })[];
  /** The last of those earlier rollouts that was cancelled. */
  withdrawn?: string;
  openedAt: number;
  /** Absent for a waiting plan, and for what was deferred. */
  preview?: ShownPreview;
  /** The run that it approves, with what was shown to hold that run. A preview has none until its real plan is made. */
  run?: { number: number; hold?: string; guardrails: string[] };
  ended?: StepEnding;
}
