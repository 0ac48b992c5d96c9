import type { StateVersion } from '../../model/records/plan.ts';
import type { NewSnapshot } from '../../model/records/recovery.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import type { Context } from '../context.ts';
import { sealed } from '../encryption.ts';
import type { CurrentState } from './state-access.ts';

export const sameVersion = (a: StateVersion | undefined, b: StateVersion): boolean =>
  a?.lineage === b.lineage && a.serial === b.serial;

export const hasSnapshot = ({ job, findings }: Context, state: StateVersion): boolean =>
  sameVersion(findings.snapshots?.at(-1) ?? job.recovery.snapshots[0], state);

export function addSnapshot({ findings }: Context, snapshot: Omit<NewSnapshot, 'takenAt'>): void {
  findings.snapshots = [...(findings.snapshots ?? []), { ...snapshot, takenAt: Date.now() }];
}

/** Keeps a copy of the state, unless it is empty, the newest snapshot has it, or it is too large for the home. */
export async function takeSnapshot(context: Context, state: CurrentState, note: string): Promise<void> {
  if (state.empty || hasSnapshot(context, state)) return;
  const content = await sealed(context, state);
  try {
    const blob = await context.host.blobs.put('snapshot', content);
    addSnapshot(context, { lineage: state.lineage, serial: state.serial, resources: state.ids.size, blob, note });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    context.log(`No snapshot of state was kept. ${messageOf(error)}`);
  }
}
