import type { ObjectName } from '../../src/model/objects.ts';
import type { Overview } from '../../src/server/api/schemas.ts';
import type { Target } from '../components/use-action.tsx';

/** The object that a page is about. */
export interface Subject {
  object: ObjectName;
  /** The path of its page, which is also its path in the API. */
  path: string;
  /** Changes when whatever has been loaded about it may be out of date. */
  version: string;
  overview: Overview;
  /** Loads everything again, without waiting for the stream to tell of a change. */
  refresh(): void;
}

const situationOf = ({ explanation, waitingPlan, resource }: Overview) =>
  JSON.stringify([explanation.reason, waitingPlan, resource.spec.suspend]);

export const targetOf = (path: string, state: Overview | undefined, refresh: () => void): Target<Overview> => ({
  path,
  statePath: `${path}/overview`,
  state,
  situationOf,
  refresh,
});
