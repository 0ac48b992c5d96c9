// What a trace says of one ended job. Messages are left out: they quote the engine, and a collector has other readers.

import { timelineLimit } from '../model/job.ts';
import type { ControllerEvent } from '../reconcile/controller.ts';
import { sha256 } from '../support/hash.ts';

export type EndedJob = Extract<ControllerEvent, { type: 'job-ended' }>;

export interface SpanFacts {
  id: string;
  name: string;
  startedAt: number;
  finishedAt: number;
  attributes: Record<string, string | number | undefined>;
  failed?: boolean;
}

export interface JobTrace {
  traceId: string;
  /** The span of the job that began the run. It is this job's own, unless this job goes on with a run. */
  rootId: string;
  job: SpanFacts;
  steps: SpanFacts[];
}

/** IDs are derived from records, so that an apply finds its plan's trace days later and in another process. */
export function jobTrace(event: EndedJob): JobTrace {
  const { object, claim, ledger, result } = event;
  const { outcome, timeline } = result;
  const spanId = (...parts: (string | number)[]) => sha256(['span', object.uid, ...parts].join('/')).slice(0, 16);
  const run = claim.kind === 'apply' || outcome.type === 'changes' ? ledger.run : undefined;
  const firstJob = run?.jobs[0] ?? claim.id;

  const about = { 'nigari.namespace': object.namespace, 'nigari.name': object.name };
  // A runner's clock may be behind the controller's.
  const startedAt = Math.min(claim.startedAt, timeline?.startedAt ?? result.finishedAt);
  const steps = timeline
    ? [
        { name: 'wait for runner', startedAt, finishedAt: timeline.startedAt },
        ...timeline.phases.slice(0, timelineLimit),
      ]
    : [];
  return {
    traceId: sha256(`trace/${object.uid}/${firstJob}`).slice(0, 32),
    rootId: spanId(firstJob),
    job: {
      id: spanId(claim.id),
      name: `${claim.preview ? 'preview' : claim.kind} job`,
      startedAt,
      finishedAt: result.finishedAt,
      failed: outcome.type === 'failed',
      attributes: { ...about, ...attributesOf(event) },
    },
    steps: steps.map((step, index) => ({ ...step, id: spanId(claim.id, index), attributes: about })),
  };
}

function attributesOf({ claim, ledger, result: { outcome } }: EndedJob): SpanFacts['attributes'] {
  const concernsRun = outcome.type === 'changes' || outcome.type === 'same-plan' || ledger.run?.jobs.includes(claim.id);
  const run = concernsRun ? ledger.run : undefined;
  return {
    'nigari.job.id': claim.id,
    'nigari.cause': claim.preview || claim.kind === 'state' ? undefined : claim.cause.kind,
    'nigari.revision': claim.stamp.revision,
    'nigari.run': run?.number,
    'nigari.plan.id': run?.plan?.id,
    'nigari.pull_request': claim.preview?.pull || undefined,
    'nigari.outcome': outcome.type,
    'nigari.reason': outcome.type === 'failed' ? outcome.reason : undefined,
  };
}
