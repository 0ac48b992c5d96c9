// Moves a waiting plan between a ledger and a plan store.
import { type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { StoredPlan } from '../../model/records/stored-plan.ts';
import { predecessorIn } from '../plan-id.ts';
import { type Recorded, superseded } from './outcomes.ts';

/** What the store should hold. `before` is what it holds now. */
export function toStore(ledger: Ledger, before: StoredPlan | undefined, now: number): StoredPlan {
  const { versions, warnings, failing, state, strayed, outputs } = ledger;
  const run = pendingRun(ledger);
  const precededBy = predecessorIn(ledger);
  const own = ledger.lastAttempt?.planId === precededBy ? ledger.lastAttempt.at : undefined;
  return {
    format: 1,
    savedAt: now,
    precededBy,
    spentAt: own ?? (before?.precededBy === precededBy ? before.spentAt : undefined),
    waiting: run && !run.stale ? { run, versions, warnings, failing, state, strayed, outputs } : undefined,
  };
}

export const spent = (planId: string, now: number): StoredPlan => ({
  format: 1,
  savedAt: now,
  precededBy: planId,
  spentAt: now,
});

const lastActivity = ({ checked, failure, lastAttempt }: Ledger): number =>
  Math.max(checked?.at ?? 0, failure?.at ?? 0, lastAttempt?.at ?? 0);

const hasApplied = ({ lastAttempt }: Ledger, { waiting }: StoredPlan): boolean =>
  lastAttempt !== undefined && lastAttempt.planId === waiting?.run.plan.id;

/** The ledger with what the store holds, or nothing if the data folder knows as much, or more. */
export function fromStore(ledger: Ledger, stored: StoredPlan, now: number): Recorded | undefined {
  const { precededBy, waiting } = stored;
  const own = pendingRun(ledger);
  const isKnown = predecessorIn(ledger) === precededBy && (!waiting || own?.plan.id === waiting.run.plan.id);
  if (ledger.claim || isKnown || hasApplied(ledger, stored) || stored.savedAt < lastActivity(ledger)) return undefined;

  const retired = superseded(ledger.run, now);
  if (!waiting) return { ledger: { ...ledger, precededBy, run: retired, checked: own ? undefined : ledger.checked } };
  const { run, state, outputs = ledger.outputs, ...found } = waiting;
  const { revision, fingerprint } = run.stamp;
  return {
    retired,
    ledger: {
      ...ledger,
      ...found,
      precededBy,
      state: ledger.state ?? state,
      outputs,
      stateOutputs: waiting.outputs ? undefined : ledger.stateOutputs,
      // Without `made`, it counts as a plan that has waited. Approvals by command stay in their data folder.
      run: {
        ...run,
        number: (ledger.run?.number ?? 0) + 1,
        made: undefined,
        replaces: undefined,
        earlierHashes: [],
        approvers: undefined,
        approvals: undefined,
        rollout: undefined,
        compared: undefined,
      },
      checked: { job: ledger.jobs, at: now, fingerprint, generation: 0 },
      lastPlan: { at: run.made?.at ?? run.startedAt, revision, generation: 0 },
      plannedRevisions: [...new Set([...ledger.plannedRevisions, revision, ...run.firstFor])].slice(-50),
      failure: undefined,
    },
  };
}
