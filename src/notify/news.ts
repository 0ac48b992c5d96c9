// What there is to tell about an object. None of this does I/O.

import type { PlanSummary } from '../model/records/plan.ts';
import { describeChanges, describeCounts } from '../plan/describe.ts';
import type { Facts } from '../plan/facts.ts';
import { withoutPreviews } from '../plan/previews.ts';
import { situationOf } from '../plan/situation.ts';
import { classifyFacts, isFailure } from '../plan/status/classify.ts';
import { readiness } from '../plan/status/readiness.ts';
import { retriesAtOnce } from '../plan/timing/retry.ts';

export type NewsKind = 'waiting' | 'drifted' | 'failed' | 'applied';

export interface News {
  event: NewsKind;
  /** Equal for as long as it is the same change. */
  key: string;
  message: string;
  run?: number;
  planId?: string;
  revision?: string;
  counts?: PlanSummary['counts'];
}

/** A receiver that is new, or was away, is not told of what was dealt with longer ago than this. */
const freshMs = 86_400_000;

export function newsOf(observed: Facts, now: number): News[] {
  const facts = withoutPreviews(observed);
  const { run, failure } = facts.ledger;
  const ready = readiness(facts);
  const situation = situationOf(facts);
  const news: News[] = [];

  if (run?.plan) {
    const { id: planId, summary } = run.plan;
    const about = {
      key: `${run.number} ${planId}`,
      run: run.number,
      planId,
      revision: run.stamp.revision,
      counts: summary.counts,
    };
    const fresh = now - (run.finishedAt ?? now) < freshMs;
    if (run.cause.kind === 'drift' && run.result !== 'superseded' && fresh) {
      news.push({ ...about, event: 'drifted', message: `Drift detected: ${describeChanges(summary)}.` });
    } else if (
      situation.type === 'pending' &&
      situation.verdict.type === 'waiting' &&
      ready.reason !== 'Progressing' &&
      !isFailure(classifyFacts(facts))
    ) {
      news.push({ ...about, event: 'waiting', message: `A plan waits for approval: ${describeCounts(summary)}.` });
    }
    if (run.result === 'applied' && fresh) {
      news.push({
        ...about,
        event: 'applied',
        message: `Applied: ${describeCounts(summary)}. Approved by ${run.approval?.by}.`,
      });
    }
  }
  // Retries are one failure until the object has recovered or its inputs have changed. A dependant leaves it to its dependency.
  const failing = isFailure(classifyFacts(facts)) || ready.reason === 'StateChanged';
  // A plan that a restart has cut off is made again at once.
  const passing = ready.reason === 'RunnerLost' && failure?.kind === 'plan' && retriesAtOnce(facts.ledger, failure);
  if (failing && !passing && ready.reason !== 'DependencyNotReady') {
    const inputs = facts.inputs.state === 'ready' ? facts.inputs.stamp : undefined;
    const key = `${ready.reason} ${inputs?.fingerprint}`;
    news.push({
      event: 'failed',
      key,
      message: `${ready.reason}: ${ready.message.slice(0, 2000)}`,
      revision: inputs?.revision,
    });
  }
  return news;
}

/** Whether a failure from now on is a new one. The plan between two failed applies is no recovery. */
export function hasRecovered(observed: Facts): boolean {
  const facts = withoutPreviews(observed);
  const { reason } = readiness(facts);
  const troubled = facts.ledger.failures > 0 || reason === 'Progressing' || reason === 'StateChanged';
  return !troubled && !isFailure(classifyFacts(facts));
}
