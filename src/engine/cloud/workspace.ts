// A workspace whose runs are on the service's machines, and the state that it keeps in either execution mode.

import { pullState } from '../cli/commands.ts';
import type { EngineSession } from '../cli/process.ts';
import type { Driver, DriverSetup, PlanToApply } from '../driver.ts';
import { EngineError, type Lock, StalePlan } from '../formats/diagnostics.ts';
import { readState } from '../formats/state.ts';
import type { Service } from './api.ts';
import type { CloudConfig } from './config.ts';

/** What a remote plan or apply works with. */
export interface Remote {
  setup: DriverSetup;
  session: EngineSession;
  service: Service;
  local: Driver;
}

/** What is stored in place of a plan file. */
export interface RunReference {
  run: string;
  workspace: string;
  /** Of the plan's changes. */
  digest: string;
}

/** Not every engine and service makes this check on these backends. */
export async function refuseChangedState(session: EngineSession, { state: planned }: PlanToApply): Promise<void> {
  const { lineage, serial } = readState(await pullState(session));
  if (lineage !== planned.lineage || serial !== planned.serial)
    throw new StalePlan('State has changed since it was made.');
}

/**
 * Takes the place of the engine's own error, whose "Lock Info" describes the attempt that failed and not the holder.
 * That would look like a lock of this host, and its ID would unlock nothing.
 */
export class WorkspaceLocked extends EngineError {
  readonly #lock: Lock;

  constructor(command: EngineError['command'], config: CloudConfig, service?: Service) {
    super(command, [{ summary: 'Error acquiring the state lock', detail: 'The workspace is already locked.' }]);
    const who = service?.workspace.relationships?.['locked-by']?.data?.id;
    this.#lock = { id: `${config.organization}/${config.workspace}`, who };
  }

  override get lock(): Lock {
    return this.#lock;
  }
}
