// Moves what a job has learnt about state into the ledger.
import type { JobResult } from '../../model/job.ts';
import type { Claim, Ledger } from '../../model/records/ledger.ts';
import {
  type DeadRunner,
  type StateSnapshot,
  type SuspectedLoss,
  snapshotLimit,
} from '../../model/records/recovery.ts';
import { knownState } from '../state/state-check.ts';
import { withHidden } from './hidden-outputs.ts';

/** Clocks of a controller and of a runner's node differ a little. */
const skewMs = 5000;

export function withStateReport(ledger: Ledger, claim: Claim, result: JobResult): Ledger {
  const settled = result.settledRescue ? withRescueSettled(ledger, result.settledRescue) : ledger;
  const unsaved = result.rescued?.hash === result.settledRescue ? undefined : result.rescued;
  return {
    ...withHidden(settled, result.sensitiveOutputs),
    ...stateAfter(ledger, claim, result),
    leftCopies: result.leftCopy ? [...(ledger.leftCopies ?? []).slice(-4), result.leftCopy] : ledger.leftCopies,
    restoredBehind: result.restoredBehind ?? ledger.restoredBehind,
    engine: result.engine ?? ledger.engine,
    index: result.index ?? ledger.index,
    indexedAt: result.indexedAt ? Math.min(result.indexedAt, result.finishedAt) : ledger.indexedAt,
    stateOutputs: result.stateOutputs ?? ledger.stateOutputs,
    doubt: doubtAfter(ledger, claim, result),
    snapshots: snapshotsAfter(ledger, result),
    rescued: unsaved ?? settled.rescued,
    deadRunner: undefined,
    deadRunners: deadRunnersAfter(ledger, claim, result),
  };
}

export const withRescueSettled = (ledger: Ledger, hash: string): Ledger => ({
  ...ledger,
  rescued: undefined,
  settledRescues: [...(ledger.settledRescues ?? []).slice(-4), hash],
});

export const deadRunnersOf = ({ deadRunner, deadRunners = [] }: Ledger): DeadRunner[] =>
  deadRunner ? [deadRunner, ...deadRunners] : deadRunners;

function stateAfter(ledger: Ledger, claim: Claim, result: JobResult): Pick<Ledger, 'state' | 'strayed'> {
  const { state, strayed, outcome } = result;
  if (state && strayed) return { state: knownState(ledger), strayed: { message: strayed, seen: state } };
  if (state) return { state, strayed: undefined };
  // Whoever approved a plan against other state has accepted that state.
  const accepted = claim.kind === 'apply' && outcome.type === 'failed' && outcome.began && ledger.strayed?.seen;
  return accepted ? { state: accepted, strayed: undefined } : {};
}

function doubtAfter({ doubt, run }: Ledger, claim: Claim, result: JobResult): SuspectedLoss | undefined {
  if (result.doubt !== undefined) return result.doubt ?? undefined;
  const { outcome } = result;
  if (claim.kind !== 'apply' || outcome.type !== 'failed' || !outcome.began || !run?.plan) return doubt;
  return { suspects: run.plan.attachments, job: claim.id, forgotten: [], lost: [], count: 0 };
}

function snapshotsAfter({ snapshots }: Ledger, result: JobResult): StateSnapshot[] | undefined {
  let kept = snapshots;
  for (const snapshot of result.snapshots ?? []) {
    const [newest] = kept ?? [];
    if (newest?.blob.hash === snapshot.blob.hash) continue;
    kept = [{ ...snapshot, number: (newest?.number ?? 0) + 1 }, ...(kept ?? [])].slice(0, snapshotLimit);
  }
  return kept;
}

function deadRunnersAfter(ledger: Ledger, claim: Claim, { diedOn, leftLock, finishedAt, hadLock }: JobResult) {
  // A pod's name is its own, so any lock of that host within the job's time is the job's.
  const fresh = diedOn ? { host: diedOn, from: claim.startedAt - skewMs, to: finishedAt + skewMs } : leftLock;
  const earlier = hadLock ? [] : deadRunnersOf(ledger);
  const all = fresh ? [...earlier, fresh] : earlier;
  // In a long outage, the lock is that of one of the first to fail, or of one of the last.
  const kept = all.length > 8 ? [...all.slice(0, 4), ...all.slice(-4)] : all;
  return kept.length ? kept : undefined;
}
