import type { GuardrailVerdict } from './guardrails.ts';
import type { Reason } from './problem.ts';
import type { PartialScope, PlanSummary } from './records/plan.ts';
import type { Certainty } from './records/previews.ts';
import type { SharedResource } from './records/resources.ts';
import type { StepEnding } from './records/rollout.ts';
export interface Condition {
  type: 'Ready' | 'Plan' | 'Apply' | 'Output' | 'HealthCheck' | 'StateLocked' | 'Stalled' | 'PullRequests';
  status: 'True' | 'False' | 'Unknown';
  reason: Reason;
  message: string;
  observedGeneration: number;
  lastTransitionTime: string;
}

/** A resource's name, type, and ARN or ID. */
export interface InventoryEntry {
  n: string;
  t: string;
  id: string;
}

/** A `check` block whose assertions do not hold. */
export interface FailedCheck {
  address: string;
  message: string;
}

export interface PreviewStatus {
  /** `unaffected`: neither its own inputs nor the outputs that it reads change. */
  state: 'planning' | 'unaffected' | Certainty;
  /** A hash of the dependencies' plans and previews that it follows from. */
  basis: string;
  id?: string;
  counts?: PlanSummary['counts'];
  /** Why it is not exact. */
  reason?: string;
}

/** Without a time, the windows never meet. */
export interface NextWindow {
  opensAt?: string;
  /** That of the window which opens then. */
  timeZone?: string;
}

/** A view for people and their tools, in tofu-controller's shape. See docs/architecture.md for the few places that read it back. */
export interface Status {
  /** Absent, like `plan`, until a controller has seen the object. */
  conditions?: Condition[];
  observedGeneration: number;
  lastHandledReconcileAt?: string;
  lastAppliedRevision?: string;
  lastAttemptedRevision?: string;
  lastPlannedRevision?: string;
  lastPlannedGeneration?: number;
  lastPlanAt?: string;
  lastSuccessfulReconcileAt?: string;
  lastDriftDetectedAt?: string;
  lastAppliedByDriftDetectionAt?: string;
  availableOutputs?: string[];
  plan?: {
    pending?: string;
    lastApplied?: string;
    isDestroyPlan?: boolean;
    isDriftDetectionPlan?: boolean;
    /** The pending plan's changes, by action. */
    counts?: PlanSummary['counts'];
    /** The same in words, for the column of `kubectl get`. */
    changes?: string;
    /** What `nigari replan` has limited the waiting plan to, or has had it replace. */
    partial?: PartialScope;
    /** The run at Terraform Cloud that made the waiting plan. */
    url?: string;
    /** A person's approval is all that it lacks, but for a window or its dependants. */
    waitsForApproval?: boolean;
    /** Its object cannot go on, for the reason in the Ready condition, so it cannot be approved. */
    isBlocked?: boolean;
    /** Set while no window for applies is open. */
    nextWindow?: NextWindow;
    /** It is approved, and no window for applies is open. */
    waitsForWindow?: boolean;
    /** It destroys everything, and is not applied until these objects are destroyed. */
    waitsForDependants?: string[];
    /** It needs no further approval, and waits only for a window or for its dependants. */
    isApproved?: boolean;
  };
  /** With the reason `DependencyNotReady`: what will follow for it from the plans of its dependencies. */
  preview?: PreviewStatus;
  /** Its part in the last rollout that it had one in. */
  rollout?: { id: string; state: 'approved' | StepEnding };
  /** The first of the resources that another object manages too. */
  sharedResources?: SharedResource[];
  /** With the reason `DependencyNotReady`: a dependency is missing, is in a cycle or has failed, and does not only wait. */
  dependencyFailed?: boolean;
  /** Resources that may exist although state does not hold them. */
  lostResources?: string[];
  /** What the guardrails say of the waiting plan, or else of the last applied one. */
  guardrails?: GuardrailVerdict[];
  /** Why the waiting plan needs approval by ID even under `auto`. */
  holds?: string[];
  /** Those of the last plan, and what else needs a look. */
  warnings?: string[];
  /** As of the last plan or apply. */
  failedChecks?: FailedCheck[];
  /** The number of the last run, if hooks have written reports about its plan. */
  reportedRun?: number;
  /** All that plans and drift checks cover, if not the whole module. */
  targets?: string[];
  /** For a waiting plan that a number of people have to approve. */
  approvals?: { required: number; by: string[] };
  lock?: { pending?: string; lastApplied?: string };
  inventory?: { entries: InventoryEntry[] };
  reconciliationFailures?: number;
}

export const readyOf = (status: Status | undefined): Condition | undefined =>
  status?.conditions?.find((condition) => condition.type === 'Ready');

/** Says why its pull requests are not planned, if they should be. */
export const previewWarnings = (conditions: Condition[] = []): string[] =>
  conditions.filter(({ type }) => type === 'PullRequests').map(({ message }) => message);

export type ConditionState = Pick<Condition, 'status' | 'reason' | 'message'>;
