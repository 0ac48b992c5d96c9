import type { JobState } from '../model/job.ts';
import type { Terraform } from '../model/objects.ts';
import type { Problem } from '../model/problem.ts';
import type { Conflict, Ledger } from '../model/records/ledger.ts';
import type { Stamp } from '../model/records/plan.ts';
import type { PreviewRequest } from '../model/records/previews.ts';
import type { SharedResources } from '../model/records/resources.ts';
import type { GivenApproval } from '../model/records/run.ts';
import type { Closed } from './guardrails/windows.ts';

/** `credentials` changes when one is rotated. */
export type InputsFact =
  | { state: 'ready'; stamp: Stamp; credentials?: string }
  | { state: 'fetching' }
  | ({ state: 'failed'; revision?: string } & Problem);

export interface DependenciesFact {
  /** One of them has work to do that may change its outputs or its readiness. */
  busy: boolean;
  /** One of them is not ready. `failing` is false when it only waits, for a person or for its turn. */
  blocked?: Problem & { failing: boolean };
  /** All of them exist, so a person may plan and apply against their current outputs although one is not ready. */
  allowsHotfix?: boolean;
  /** One of them has been destroyed. */
  destroyed?: boolean;
  /** The rollouts that have failed or been given up at a dependency, however far up. */
  lapsed?: string[];
}

/**
 * What follows for an object from the plans that its dependencies wait with. `basis` is as in its status. It is
 * `planning` while a dependency has yet to be planned or previewed.
 */
export type DownstreamFact = { basis: string } & (
  | { state: 'planning' | 'unaffected' }
  | { state: 'deferred'; reason: string }
  | ({ state: 'wanted' } & WantedPreview)
);

export type OutputsFact =
  /** `lost`: the stored outputs are gone, and a plan has to read them again. */
  { state: 'unwanted' | 'published' | 'outdated' | 'lost' } | { state: 'failed'; message: string };

/** What the process that runs the controller asks for. */
export interface Demand {
  /** Whether intervals and retry delays start work. */
  timers: boolean;
  apply: boolean;
  /** Checks that fell due before `from` are spread over the span after it. */
  catchUp?: { from: number; spanMs: number };
  /** The object gets no more plans from this command, because its inputs keep changing. */
  exhausted?: boolean;
  /** The data folder is new, so that every plan is a first one. */
  newDataFolder?: boolean;
  /** Check for drift once, unless a job numbered above this has. */
  checkAfter?: number;
  /** Retry a failure once, unless it comes from a job numbered above this. */
  retryAfter?: number;
  /** Without timers: preview dependants, again if their previews are from before this time. */
  previewAfter?: number;
}

export const continuous: Demand = { timers: true, apply: true };

/** What the controller saw around an object. It holds no secret. */
export interface Observation {
  inputs: InputsFact;
  /** A fetch is under way that may replace the inputs. */
  refreshing?: boolean;
  dependencies: DependenciesFact;
  outputs: OutputsFact;
  /** Set while a plan waits and no window for applies is open. */
  closed?: Closed;
  conflicts?: Conflict[];
  shared?: SharedResources;
  /** Set while a dependency is not ready. */
  downstream?: DownstreamFact;
  /** Set while a destroy plan waits: the dependants that are being destroyed too, and go first. */
  dependants?: string[];
  /** The outputs that are stored as plain, and that the inputs make sensitive. */
  sensitiveOutputs?: string[];
  /** Why it gets no previews of pull requests although it should. */
  previewProblem?: string;
}

export interface WantedPreview {
  request: PreviewRequest;
  stamp: Stamp;
}

/** All that a decision or a status is made from. */
export interface Facts extends Observation {
  object: Terraform;
  ledger: Ledger;
  /** The state of the job that the ledger claims. */
  job?: JobState;
  approval?: GivenApproval;
  /** Whether the pending plan's blobs are all there. */
  planStored: boolean;
  demand: Demand;
  /** Absent where nobody knows the object's pull requests. */
  previews?: WantedPreview[];
}
