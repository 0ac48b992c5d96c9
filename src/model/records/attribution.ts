// Who did what to a run, and when. These are stored formats, which are kept for people. Only `approvals` goes into
// a decision, when a rollout is approved after `nigari approve`.

/** A person's approval. One that an earlier release took has no time. */
export interface NotedApproval {
  by: string;
  at?: number;
}

export interface Cancellation {
  /** Absent if the request did not name its author. */
  by?: string;
  at: number;
}

/** A command such as `forget` or `state restore`. On a cluster, nothing has checked the name. */
export interface GivenCommand {
  type: string;
  by?: string;
  at?: number;
}

/** Stands beside a request to cancel a job, and says who made it. */
export interface Canceller {
  job: string;
  by: string;
}

/** A run that stands for the same failure several times over. */
export interface Repeats {
  /** With the first and this one. */
  count: number;
  firstRun: number;
  firstAt: number;
}

/** The applies in a row that have failed in one way. */
export interface Streak extends Repeats {
  /** A hash of what they have in common. */
  key: string;
}

export interface RunAttribution {
  /** Everyone who has approved it with `nigari approve`, whether or not their approval was needed. */
  approvals?: NotedApproval[];
  /** Those whose `nigari rollout approve` its apply rests on. */
  rolloutApprovals?: NotedApproval[];
  /** When its apply was handed to a runner. `first`: the object had begun no apply before. */
  apply?: { startedAt: number; first?: boolean };
  cancelled?: Cancellation;
  repeats?: Repeats;
  /** How many of its jobs' logs have been dropped. None of those jobs began an apply. */
  omittedJobs?: number;
}
