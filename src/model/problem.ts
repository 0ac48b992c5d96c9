import { UserError } from '../support/errors.ts';

export type Reason =
  | 'AccessDenied'
  | 'ArtifactFailed'
  | 'Cancelled'
  | 'DeletionBlockedByDependantsReason'
  | 'DependencyNotReady'
  | 'DriftDetected'
  | 'DriftDetectionFailed'
  | 'ForceUnlock'
  | 'GuardrailDenied'
  | 'HealthChecksFailed'
  | 'HealthChecksSucceed'
  | 'HookFailed'
  | 'InvalidManifest'
  | 'LockHeld'
  | 'ManifestMissing'
  | 'NamespaceTerminating'
  | 'NoDrift'
  | 'OutputsWritingFailed'
  | 'OutsideWindow'
  | 'PostPlanningWebhookFailed'
  | 'PreviewsUnavailable'
  | 'Progressing'
  | 'Proposed'
  | 'ReconciliationFailed'
  | 'ResourceLost'
  | 'RetryLimitReached'
  | 'RunnerLost'
  | 'RunnerQuotaExhausted'
  | 'RunnerUnavailable'
  | 'SelectWorkspaceFailed'
  | 'StateChanged'
  | 'StateNotSaved'
  | 'StateShared'
  | 'Suspended'
  | 'TemplateGenerationFailed'
  | 'TerraformAppliedFail'
  | 'TerraformAppliedSucceed'
  | 'TerraformOutputsAvailable'
  | 'TerraformOutputsWritten'
  | 'TerraformPlannedNoChanges'
  | 'TerraformPlannedWithChanges'
  | 'TFExecApplyFailed'
  | 'TFExecInitFailed'
  | 'TFExecNewFailed'
  | 'TFExecOutputFailed'
  | 'TFExecPlanFailed'
  | 'TimedOut'
  | 'VarsGenerationFailed';

export interface Problem {
  reason: Reason;
  message: string;
}

/** A fault that ends up in an object's status under the given reason. */
export class Failure extends UserError {
  constructor(
    readonly reason: Reason,
    message: string,
  ) {
    super(message);
  }
}
