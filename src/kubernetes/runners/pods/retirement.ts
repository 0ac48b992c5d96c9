// Decides which runner pods take another job, and which are deleted.

import type { Standing } from '../launcher.ts';

export interface PodFacts {
  standing: Standing;
  /** It runs, or is about to. */
  alive: boolean;
  accountChanged: boolean;
  /** `alwaysCleanupRunnerPod: false` asks to keep it after a failure. */
  inspectable: boolean;
  /** Its container has failed, which is more than a job that has. */
  crashed: boolean;
  ageMs: number;
  idleMs: number;
}

export interface PodLimits {
  idleMs: number;
  maxAgeMs: number;
}

const crashKeptMs = 3_600_000;

/** `keep`: it stays, and takes no job. */
export function fateOf(pod: PodFacts, limits: PodLimits): 'reuse' | 'keep' | 'delete' {
  if (pod.standing === 'busy') return 'keep';
  if (pod.inspectable && pod.crashed) return pod.idleMs > crashKeptMs ? 'delete' : 'keep';
  if (!pod.alive || pod.idleMs > limits.idleMs) return 'delete';
  // Only another job on this pod can save that state.
  if (pod.standing === 'unsaved') return 'reuse';
  if (pod.standing === 'failed') return pod.inspectable ? 'keep' : 'delete';
  return pod.accountChanged || pod.ageMs >= limits.maxAgeMs ? 'delete' : 'reuse';
}
