// Which resources may exist although state does not hold them. None of this does I/O.
import type { Diagnostic } from '../../../engine/formats/diagnostics.ts';
import { providerBrokeOff, vanishedIn } from '../../../engine/formats/faults.ts';
import type { CreateProgress } from '../../../engine/formats/journal.ts';
import type { PlanContent } from '../../../engine/formats/plan-json.ts';
import type { State } from '../../../engine/formats/state.ts';
import type { ChangeAction } from '../../../model/records/plan.ts';
import { isRecord } from '../../../support/json.ts';

export interface Suspect {
  address: string;
  /** The ID of the object that it was to replace. */
  replaces?: string;
  /** It was lost before this plan, which imports it. */
  lostBefore?: boolean;
}

type Journal = Map<string, CreateProgress> | undefined;

export const createsOf = ({ changes }: PlanContent): Suspect[] =>
  changes.flatMap(({ action, address, change: { before } }) => {
    if (action === 'replace') return { address, replaces: String((isRecord(before) && before.id) || '') };
    return action === 'create' ? { address } : [];
  });

/** After an apply that ended without a report: every create, unless the journal shows that it never began. */
export const afterSilence = (planned: Suspect[], journal: Journal): Suspect[] =>
  planned.filter(({ address, lostBefore }) => lostBefore || !journal || journal.has(address));

/**
 * After an apply that failed and saved state. A create for which the provider reports an error is assumed to have
 * made nothing, unless the provider was cut off, or the error is that what it made has vanished.
 */
export function afterFailure(
  planned: Suspect[],
  expected: string[],
  { journal, errors, interrupted }: { journal: Journal; errors: Diagnostic[]; interrupted: boolean },
): Suspect[] {
  const cutOff = interrupted || providerBrokeOff(errors);
  const unfinished = (address: string) => {
    const progress = journal ? journal.get(address) : 'errored';
    return progress === 'started' || (progress === 'errored' && cutOff);
  };
  const doubtful = planned.filter(({ address, lostBefore }) => lostBefore || unfinished(address));
  const listed = new Set(doubtful.map(({ address }) => address));
  const vanished = expected.filter((address) => !listed.has(address) && vanishedIn(errors, address));
  return [...doubtful, ...vanished.map((address) => ({ address }))];
}

/** State may hold the address and still not the resource: it may hold the one that was there before. */
export function isMissing({ address, replaces }: Suspect, state: State, planned: ChangeAction | undefined): boolean {
  if (!state.holds(address) || planned === 'create') return true;
  return planned === 'replace' && state.idOf(address) === replaces;
}
