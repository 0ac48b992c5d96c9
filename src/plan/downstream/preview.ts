// The preview of an object whose dependencies have plans that wait: when it is made, and what status says of it.

import type { Preview } from '../../model/records/previews.ts';
import { intervalMs } from '../../model/spec.ts';
import type { PreviewStatus, Status } from '../../model/status.ts';
import { sha256 } from '../../support/hash.ts';
import type { Facts, WantedPreview } from '../facts.ts';
import { isDue } from '../timing/schedule.ts';
import { openStep } from './rollout.ts';

const shortHash = (...parts: (string | undefined)[]) => sha256(parts.join('\n')).slice(0, 16);

/** `marks` are those of the dependencies, in the order of `spec.dependsOn`. */
export const basisOf = (marks: string[]): string => shortHash(...marks);

/** Changes with an object's waiting plan or its preview. From it, a client can tell whether a dependant has caught up. */
export function markOf(status: Status | undefined): string {
  const { preview, plan } = status ?? {};
  return preview ? shortHash(preview.basis, preview.state, preview.id) : (plan?.pending ?? '');
}

/** The stored preview, if it is of the current inputs and planned outputs. */
export function currentPreview({ downstream, ledger }: Facts): Preview | undefined {
  const made = ledger.downstream;
  return downstream?.state === 'wanted' && made?.key === downstream.request.key && !made.again ? made : undefined;
}

/** Like a waiting plan, a preview is made again at each check, since the infrastructure may have changed. */
export function nextPreviewAt(facts: Facts): number | undefined {
  const made = currentPreview(facts);
  return made && facts.demand.timers ? made.at + intervalMs(facts.object.spec) : undefined;
}

export function wantedPreview(facts: Facts, now: number): WantedPreview | undefined {
  const { downstream, demand, ledger } = facts;
  if (downstream?.state !== 'wanted' || (!demand.timers && demand.previewAfter === undefined)) return undefined;
  const [made, due] = [currentPreview(facts), nextPreviewAt(facts)];
  const isOld = made && (due === undefined ? made.at < (demand.previewAfter ?? 0) : isDue(made.at, due, now));
  // Once a preview is approved, the real plan is the check.
  const isApproved = openStep(ledger) !== undefined;
  return !made || (isOld && !isApproved) ? { request: downstream.request, stamp: downstream.stamp } : undefined;
}

export function previewStatus(facts: Facts): PreviewStatus | undefined {
  const { downstream } = facts;
  if (downstream?.state !== 'wanted') return downstream;
  const { basis } = downstream;
  const made = currentPreview(facts);
  if (!made) return { state: 'planning', basis };
  if (made.error) return { state: 'deferred', basis, reason: `Its preview has failed.\n${made.error}` };
  const { certainty = 'deferred', reason, id, plan } = made;
  return { state: certainty, basis, id, counts: plan?.summary.counts, reason };
}
