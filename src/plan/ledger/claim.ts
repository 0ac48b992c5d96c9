// The ledger's changes that need no job result.

import { planGuardrailsOf } from '../../model/guardrails.ts';
import { breakGlassAnnotation, breakGlassToken } from '../../model/objects.ts';
import type { Claim, Ledger } from '../../model/records/ledger.ts';
import { type Action, openRequests } from '../decide.ts';
import type { Facts } from '../facts.ts';
import { causeOf } from '../fingerprint.ts';
import { applying } from '../history/attribution.ts';
import { givenCommand } from '../history/commands.ts';
import { mayShowAgain } from './hidden-outputs.ts';

export type JobAction = Extract<Action, { type: 'plan' | 'apply' | 'state' | 'preview' }>;

/** The ledger with a job claimed. Committing it is what allows the job to start. */
export function withClaim(facts: Facts, action: JobAction, id: string, now: number): Ledger & { claim: Claim } {
  const { ledger, object } = facts;
  const number = ledger.jobs + 1;
  const credentials = facts.inputs.state === 'ready' ? facts.inputs.credentials : undefined;
  const base = {
    id,
    number,
    generation: object.generation,
    requests: openRequests(facts),
    credentials,
    unhides: mayShowAgain(ledger, facts.sensitiveOutputs),
    startedAt: now,
  };
  if (action.type === 'plan') {
    const guardrails = planGuardrailsOf(object);
    return {
      ...ledger,
      jobs: number,
      claim: {
        ...base,
        kind: 'plan',
        cause: action.cause,
        stamp: action.stamp,
        emptied: action.emptied,
        partial: action.partial,
        hotfix: facts.dependencies.blocked && true,
        glass: wantsBreakGlass(facts) || undefined,
        guardrails: guardrails && { key: guardrails.key, approvals: guardrails.approvals || undefined },
        holdDrift: guardrails?.holdDrift,
      },
    };
  }
  if (action.type === 'preview') {
    const { stamp, request: preview } = action;
    // It is not counted among the object's jobs, by whose number checks and retries tell what is new.
    const claim: Claim = {
      ...base,
      number: ledger.jobs,
      kind: 'plan',
      cause: { kind: 'first', changed: [] },
      stamp,
      requests: {},
      preview,
    };
    return { ...ledger, claim };
  }
  if (action.type === 'state') {
    const { stamp, token } = action;
    const cause = causeOf(ledger, stamp);
    return {
      ...ledger,
      jobs: number,
      claim: { ...base, kind: 'state', cause, stamp, requests: { order: token }, command: givenCommand(object) },
    };
  }
  const { run } = ledger;
  if (!run) throw new Error('There is no plan to apply.');
  return {
    ...ledger,
    jobs: number,
    claim: { ...base, kind: 'apply', cause: run.cause, stamp: run.stamp, spends: action.spends },
    run: applying(ledger, run, action.approval, now),
  };
}

/** The ledger with the open requests turned down. */
export function withRefusal(facts: Facts, message: string): Ledger {
  const { replan, reconcile = facts.ledger.handledReconcile } = openRequests(facts);
  const answer = replan ? { token: replan, outcome: 'error' as const, message } : facts.ledger.answer;
  return { ...facts.ledger, answer, handledReconcile: reconcile };
}

export function wantsBreakGlass(facts: Pick<Facts, 'object' | 'ledger'>): boolean {
  const { spec, annotations = {} } = facts.object;
  return Boolean(
    spec.breakTheGlass ||
      breakGlassAnnotation in annotations ||
      openRequests(facts).replan?.startsWith(breakGlassToken),
  );
}
