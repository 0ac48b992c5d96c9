// What to tell Flux's notification-controller of a change in status.
//
// Its Git providers turn `info` into a green commit status and `error` into a red one, and skip only the reason
// Progressing. Since Flux 2.8 they want the mark `commit_status: update`, and chat providers skip an event that has it.
// So an outcome is sent twice, with and without the mark.
import { type Condition, readyOf, type Status } from '../../model/status.ts';

export interface FluxEvent {
  severity: 'info' | 'error';
  reason: string;
  message: string;
  metadata: Record<string, string>;
}

export interface StatusChange {
  status: Status;
  previous?: Status;
  /** The revision whose inputs cannot be read. Status then still names the one that was planned last. */
  failedRevision?: string;
}

/** notification-controller keeps only the metadata that has the object's API group as its prefix. */
export const inGroup = (metadata: Record<string, string | undefined>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(metadata).flatMap(([key, value]) => (value ? [[`infra.contrib.fluxcd.io/${key}`, value]] : [])),
  );

/** A dependency that fails reports that itself, and a proposed object only waits for its pull request. */
export function outcomeOf({ status, reason }: Condition): 'ready' | 'waiting' | 'failed' {
  if (status === 'Unknown' || reason === 'DependencyNotReady' || reason === 'Proposed') return 'waiting';
  return status === 'True' ? 'ready' : 'failed';
}

/** The Ready condition, if people should hear of it. */
export function newsIn({ status, previous }: StatusChange): Condition | undefined {
  const [ready, before] = [readyOf(status), readyOf(previous)];
  if (!ready || ready.reason === 'Progressing') return undefined;
  if (ready.status === 'True' && before?.status === 'True') return undefined;
  return ready.reason === before?.reason && ready.message === before.message ? undefined : ready;
}

export const revisionIn = ({ status, failedRevision }: StatusChange) => failedRevision ?? status.lastAttemptedRevision;

/** `previousRevision` is that of the change before. */
export function fluxEventsFor(change: StatusChange, previousRevision: string | undefined): FluxEvent[] {
  const ready = readyOf(change.status);
  if (!ready) return [];
  const { reason, message } = ready;
  const [isNews, revision, outcome] = [Boolean(newsIn(change)), revisionIn(change), outcomeOf(ready)];
  if (outcome === 'waiting')
    return isNews
      ? [{ severity: 'info', reason: 'Progressing', message, metadata: inGroup({ revision, reason }) }]
      : [];

  const event = { severity: outcome === 'ready' ? ('info' as const) : ('error' as const), reason, message };
  // Repeats of a message and revision are dropped for five minutes, unless the token differs. Without one, the second
  // event would be dropped, and a commit that has failed for a moment would stay red.
  const update = inGroup({ revision, commit_status: 'update', token: ready.lastTransitionTime });
  return [
    ...(isNews ? [{ ...event, metadata: inGroup({ revision }) }] : []),
    ...(revision && (isNews || revision !== previousRevision) ? [{ ...event, metadata: update }] : []),
  ];
}
