// Where runners live: in pods, or beside the controller.
import type { EngineRef, WantedEngine } from '../../model/inputs/engine.ts';
import type { Job } from '../../model/job.ts';
import type { Terraform } from '../../model/objects.ts';
import type { Problem } from '../../model/problem.ts';
import type { KubeObject } from '../api/kinds.ts';

export type Health =
  | { state: 'alive' }
  /** It has not started, and may never. */
  | { state: 'stuck'; problem: Problem }
  /** It has been told to stop, but nothing proves that it has. */
  | { state: 'leaving'; problem: Problem; host: string }
  /** `host` is a pod's name. Without it or `proved`, the runner has only fallen silent. */
  | { state: 'gone'; problem: Problem; host?: string; proved?: boolean };

/** `failed`: a job has failed on it. `unsaved`: it has the only copy of state that an apply could not save. */
export type Standing = 'busy' | 'free' | 'failed' | 'unsaved';

export type StandingOf = (namespace: string, runner: string) => Standing;

export interface Launcher {
  engineFor(object: Terraform, wanted: WantedEngine): Promise<EngineRef>;
  /** What the object asks for and does not get from these runners. */
  warningsFor?(object: Terraform): string[];
  /** An idle runner of the object's tenant, or a new one. One that is `warm` already runs. It throws a Failure if none can be had. */
  acquire(
    object: Terraform,
    job: Job,
    standingOf: StandingOf,
  ): Promise<{ name: string; warm: boolean; annotations?: Record<string, string> }>;
  /**
   * Keeps a runner from being evicted until it is idle again, and returns whether that holds yet. It throws a Failure
   * if the cluster refuses.
   */
  protect?(object: Terraform, runner: string): Promise<boolean>;
  health(runner: string, job: KubeObject, kind: Job['kind']): Promise<Health>;
  /** Ends a runner that is of no more use. */
  dismiss(object: Terraform, runner: string): Promise<void>;
  /** Ends the runners that have stopped, or are to take no more jobs. */
  tidy(standingOf: StandingOf): Promise<void>;
}
