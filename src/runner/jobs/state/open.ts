// The steps that the state commands have in common.
import type { CurrentState } from '../../../engine/driver.ts';
import { readState } from '../../../engine/formats/state.ts';
import { listSome } from '../../../plan/describe.ts';
import { UserError } from '../../../support/errors.ts';
import { reportContents } from '../../output/state-contents.ts';
import { withLockRecovery } from '../../recovery/locks.ts';
import { takeSnapshot } from '../../recovery/snapshots.ts';
import { reportState, writeState } from '../../recovery/state-access.ts';
import type { EngineServices } from '../../services.ts';
import { prepareFolder } from '../../steps.ts';

export async function openState(services: EngineServices): Promise<CurrentState> {
  const { driver } = services;
  const { committedLock: lock, generatedCode: generated } = await prepareFolder(services);
  await withLockRecovery(services, () => driver.init({ lock, generated }));
  return driver.state.read();
}

export async function replaceState(
  services: EngineServices,
  text: string | Buffer,
  force: boolean,
  note: string,
): Promise<void> {
  await services.report.save();
  await services.host.beginApply();
  const written = await writeState(services, text, force);
  const dropped = [...readState(text).ids.keys()].filter((address) => !written.holds(address));
  if (dropped.length) throw new UserError(`After the push, the backend's state lacks ${listSome(dropped, 5)}.`);
  reportState(services, written);
  await reportContents(services, written);
  await takeSnapshot(services, written, note).catch(() => {});
}
