// Identifies the state that a job has found, and writes state.

import type { CurrentState } from '../../engine/driver.ts';
import type { State } from '../../engine/formats/state.ts';
import { locationOf } from '../../engine/stored/location.ts';
import { isCredential } from '../../model/credentials.ts';
import type { SeenState } from '../../model/records/recovery.ts';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import type { EngineServices } from '../services.ts';
import { withLockRecovery } from './locks.ts';

/** Its version, and hashes of where it is. No credential goes into them. */
export function identifyState({ job, driver }: EngineServices, { lineage, serial, empty }: State): SeenState {
  const backend = driver.state.backend();
  const settings = Object.entries(backend.config ?? {}).filter(
    ([name, value]) => value !== null && !isCredential(name),
  );
  const where = canonicalJson([backend.type, Object.fromEntries(settings), backend.workspace]);
  return { lineage, serial, empty, place: keyedHash(job.salt, where).slice(0, 16), ...locationOf(backend) };
}

/** Makes it the state that later jobs expect to find. */
export const reportState = (services: EngineServices, state: State): void =>
  services.report.add({ state: identifyState(services, state) });

/** It returns what the backend holds afterwards. */
export async function writeState(
  services: EngineServices,
  text: string | Buffer,
  force = false,
): Promise<CurrentState> {
  const { state } = services.driver;
  await withLockRecovery(services, () => state.write(text, force));
  return state.read();
}
