// What has become of the last request for a new plan.
import type { Answer } from '../model/records/ledger.ts';
import { openRequests } from '../plan/decide.ts';
import type { Details } from './client.ts';
import { isStopped } from './details.ts';

/** An answer describes the object only until something else happens to it. */
function stillHolds(answer: Answer, { ledger, resource }: Details): boolean {
  if (answer.outcome === 'changes') return ledger.run?.plan?.id === answer.plan?.id && ledger.run?.result === 'pending';
  if (answer.outcome === 'no-changes') return ledger.lastJob === answer.job && !isStopped(resource);
  if (answer.job) return ledger.failure?.message === answer.message;
  return isStopped(resource) || Boolean(resource.spec.suspend);
}

export function replanOf(details: Details) {
  const { answer, claim } = details.ledger;
  const open = openRequests(details).replan;
  if (open)
    return { token: open, state: claim?.requests.replan === open ? ('planning' as const) : ('queued' as const) };
  if (!answer) return undefined;
  const { token, outcome, message, plan } = answer;
  const counts = plan?.summary.counts;
  return { token, state: outcome, message, planId: plan?.id, counts, outdated: !stillHolds(answer, details) };
}
