// State that Terraform Cloud or Enterprise keeps, in either execution mode.

import { pullState } from '../engine/cli/commands.ts';
import type { Service } from '../engine/cloud/api.ts';
import type { CloudConfig } from '../engine/cloud/config.ts';
import { EngineError } from '../engine/formats/diagnostics.ts';
import { readState } from '../engine/formats/state.ts';
import type { SavedPlan } from '../model/records/plan.ts';
import type { Context } from './context.ts';

export const stalePlan = (detail: string) => new EngineError('apply', [{ summary: 'Saved plan is stale', detail }]);

/** Not every engine and service makes this check on these backends. */
export async function checkState({ session }: Context, { state: planned }: SavedPlan): Promise<void> {
  const { lineage, serial } = readState(await pullState(session));
  if (lineage !== planned.lineage || serial !== planned.serial) throw stalePlan('State has changed since it was made.');
}

/**
 * Takes the place of the engine's own error, whose "Lock Info" describes the attempt that failed and not the holder.
 * That would pass for a lock of this host's, and its ID would unlock nothing.
 */
export function workspaceLocked(command: EngineError['command'], config: CloudConfig, service?: Service): EngineError {
  const holder = service?.workspace.relationships?.['locked-by']?.data?.id;
  const detail = `The workspace is already locked. Lock Info: ID: ${config.organization}/${config.workspace}${holder ? ` Who: ${holder}` : ''}`;
  return new EngineError(command, [{ summary: 'Error acquiring the state lock', detail }]);
}
