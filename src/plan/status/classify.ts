// The one place that says whether an object is fine, waits or has failed: for `run`'s exit code, the API, the console
// and dependants.

import type { Reason } from '../../model/problem.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import type { Condition, Status } from '../../model/status.ts';
import type { Facts } from '../facts.ts';
import { withoutPreviews } from '../previews.ts';
import { readiness } from './readiness.ts';

/** From the most to the least urgent. The API and the console show these words. */
export const standings = ['lost', 'failed', 'drifted', 'waiting', 'working', 'suspended', 'ready'] as const;
export type Standing = (typeof standings)[number];

/** A Terraform object as a client sees it, in either home. */
export interface Classified {
  spec: Pick<TerraformSpec, 'suspend'>;
  status?: Pick<Status, 'lostResources' | 'dependencyFailed'> & {
    conditions?: Pick<Condition, 'type' | 'status' | 'reason'>[];
  };
}

/** For other reasons, the status of the Ready condition decides. */
const byReason: Partial<Record<Reason, Standing>> = {
  DriftDetected: 'drifted',
  TerraformPlannedWithChanges: 'waiting',
  OutsideWindow: 'waiting',
  StateChanged: 'waiting',
  StateShared: 'waiting',
  DependencyNotReady: 'waiting',
  Proposed: 'suspended',
};
const byStatus = { True: 'ready', False: 'failed', Unknown: 'working' } as const;

const readyIn = ({ status }: Classified) => status?.conditions?.find(({ type }) => type === 'Ready');

export function classify(object: Classified): Standing {
  const { spec, status } = object;
  const ready = readyIn(object);
  const hasLost = Boolean(status?.lostResources?.length);
  if (ready?.reason === 'InvalidManifest') return hasLost ? 'lost' : 'failed';
  if (spec.suspend) return hasLost ? 'lost' : 'suspended';
  if (!ready) return 'working';
  const isBehindFailure = ready.reason === 'DependencyNotReady' && status?.dependencyFailed;
  const standing = isBehindFailure ? 'failed' : (byReason[ready.reason] ?? byStatus[ready.status]);
  // A waiting plan that imports the lost resources only needs its approval.
  return hasLost && standing === 'failed' ? 'lost' : standing;
}

/** For the controller, which has an object's facts before it has written its status. Suspension does not count here. */
export function classifyFacts(observed: Facts): Standing {
  const facts = withoutPreviews(observed);
  const conditions = [{ type: 'Ready' as const, ...readiness(facts) }];
  return classify({ spec: {}, status: { conditions, dependencyFailed: facts.dependencies.blocked?.failing } });
}

export const isFailure = (standing: Standing): boolean => standing === 'failed' || standing === 'lost';

const exitCodes = { lost: 1, failed: 1, drifted: 2, waiting: 2, working: 2, suspended: 0, ready: 0 } as const;

/** `run` does nothing for a suspended object, nor for one whose manifest is gone, so it does not answer for them. */
function isSkipped(object: Classified): boolean {
  const reason = readyIn(object)?.reason;
  return reason === 'ManifestMissing' || (Boolean(object.spec.suspend) && reason !== 'InvalidManifest');
}

/** The exit code of `run`: 1 if any object has failed, or else 2 if any waits. */
export function exitCodeOf(objects: Classified[]): 0 | 1 | 2 {
  const codes = objects.filter((object) => !isSkipped(object)).map((object) => exitCodes[classify(object)]);
  if (codes.includes(1)) return 1;
  return codes.includes(2) ? 2 : 0;
}
