// The notifications that an object's present state calls for. None of this does I/O.

import type { PlanSummary } from '../model/records/plan.ts';
import { describeChanges, describeCounts } from '../plan/describe.ts';
import type { Facts } from '../plan/facts.ts';
import { withoutPreviews } from '../plan/previews.ts';
import { situationOf } from '../plan/situation.ts';
import { classifyFacts, isFailure } from '../plan/status/classify.ts';
import { readiness } from '../plan/status/readiness.ts';
import { retriesAtOnce } from '../plan/timing/retry.ts';

export type NotificationEvent = 'waiting' | 'drifted' | 'failed' | 'applied' | 'check-failed';

export interface Notification {
  event: NotificationEvent;
  /** Identifies the change, so that it is sent only once however often the object is reconciled. */
  key: string;
  message: string;
  run?: number;
  planId?: string;
  revision?: string;
  counts?: PlanSummary['counts'];
}

/** A run that finished longer ago than this is not reported, so that a new receiver gets no old history. */
const maxAgeMs = 86_400_000;

export function notificationsFor(observed: Facts, now: number): Notification[] {
  const facts = withoutPreviews(observed);
  const { run, failure } = facts.ledger;
  const ready = readiness(facts);
  const situation = situationOf(facts);
  const notifications: Notification[] = [];

  if (run?.plan) {
    const { id: planId, summary } = run.plan;
    const planFields = {
      key: `${run.number} ${planId}`,
      run: run.number,
      planId,
      revision: run.stamp.revision,
      counts: summary.counts,
    };
    const isRecent = now - (run.finishedAt ?? now) < maxAgeMs;
    if (run.cause.kind === 'drift' && run.result !== 'superseded' && isRecent) {
      notifications.push({ ...planFields, event: 'drifted', message: `Drift detected: ${describeChanges(summary)}.` });
    } else if (
      situation.type === 'pending' &&
      situation.verdict.type === 'waiting' &&
      ready.reason !== 'Progressing' &&
      !isFailure(classifyFacts(facts))
    ) {
      notifications.push({
        ...planFields,
        event: 'waiting',
        message: `A plan waits for approval: ${describeCounts(summary)}.`,
      });
    }
    if (run.result === 'applied' && isRecent) {
      notifications.push({
        ...planFields,
        event: 'applied',
        message: `Applied: ${describeCounts(summary)}. Approved by ${run.approval?.by}.`,
      });
    }
  }
  const { failing: checks } = facts.ledger;
  if (checks) {
    const lines = checks.checks.map(({ address, message }) => `${address}: ${message}`);
    notifications.push({ event: 'check-failed', key: String(checks.since), message: lines.join('\n').slice(0, 2000) });
  }
  const failing = isFailure(classifyFacts(facts)) || ready.reason === 'StateChanged';
  // A plan that a restart interrupted is made again at once, so it is not reported as a failure.
  const isTransient = ready.reason === 'RunnerLost' && failure?.kind === 'plan' && retriesAtOnce(facts.ledger, failure);
  // A dependency that fails sends its own notification.
  if (failing && !isTransient && ready.reason !== 'DependencyNotReady') {
    const inputs = facts.inputs.state === 'ready' ? facts.inputs.stamp : undefined;
    // Retries with the same reason and inputs share a key, and so are reported once.
    const key = `${ready.reason} ${inputs?.fingerprint}`;
    notifications.push({
      event: 'failed',
      key,
      message: `${ready.reason}: ${ready.message.slice(0, 2000)}`,
      revision: inputs?.revision,
    });
  }
  return notifications;
}

/** Whether the next failure is to be reported as a new one. A successful plan between two failed applies does not count. */
export function hasRecovered(observed: Facts): boolean {
  const facts = withoutPreviews(observed);
  const { reason } = readiness(facts);
  const unsettled = facts.ledger.failures > 0 || reason === 'Progressing' || reason === 'StateChanged';
  return !unsettled && !isFailure(classifyFacts(facts));
}
