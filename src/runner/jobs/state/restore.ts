// Puts a snapshot in place of state, for `nigari state restore`.

import { randomUUID } from 'node:crypto';
import { readState, type State, withVersion } from '../../../engine/formats/state.ts';
import type { StateVersion } from '../../../model/records/plan.ts';
import type { StateSnapshot } from '../../../model/records/recovery.ts';
import { asArgument, listSome } from '../../../plan/describe.ts';
import { sameVersion } from '../../../plan/state/state-check.ts';
import { UserError } from '../../../support/errors.ts';
import { refuseOtherEngine } from '../../engine/check.ts';
import { setAsideIfDamaged } from '../../recovery/damaged-state.ts';
import { reportSuspects, suspectsOf } from '../../recovery/lost/doubt.ts';
import type { Suspect } from '../../recovery/lost/suspects.ts';
import { takeSnapshot } from '../../recovery/snapshots.ts';
import { settleUnsavedState, unsavedState } from '../../recovery/unsaved-state.ts';
import type { EngineServices } from '../../services.ts';
import { openState, replaceState } from './open.ts';

export async function restore(
  services: EngineServices,
  wanted: { snapshot?: number; force?: boolean },
): Promise<string> {
  const { snapshots } = services.job.recovery;
  const name = asArgument(services.job.object);
  const among = snapshots.filter(({ number }) => number === (wanted.snapshot ?? number));
  if (!among.length) throw new UserError(`There is no such snapshot. See: nigari state snapshots ${name}`);
  setAsideIfDamaged(services.driver.files.ownState, services.output.log);
  const current = await openState(services);
  const waiting = among.find(({ blob }) => blob.hash === unsavedState(services)?.hash);
  const chosen = waiting ?? among.find((snapshot) => !sameVersion(snapshot, current));
  if (!chosen) return `State is already that of snapshot ${among[0]?.number}.`;

  const foreign = !current.empty && current.lineage !== chosen.lineage;
  if (foreign && !wanted.force) {
    throw new UserError(
      `The backend holds other state, of lineage ${current.lineage}, with ${current.ids.size} resources. Add --force to replace it.`,
    );
  }
  if (!wanted.force) await refuseOtherEngine(services, current);
  const text = await textOf(services, chosen);
  const [newest = chosen] = snapshots;
  const later = [readState(await textOf(services, newest)), ...(foreign ? [] : [current])];
  const left = leftOut(readState(text), later);
  const suspects = new Map([...left, ...(await suspectsOf(services))].map((suspect) => [suspect.address, suspect]));
  await reportSuspects(services, [...suspects.values()], []);
  await takeSnapshot(services, current, `before snapshot ${chosen.number} was restored`);
  // A higher serial makes every saved plan stale, and lets the engine notice a write that comes in between.
  const serial = Math.max(current.serial, newest.serial, chosen.serial) + 1;
  await replaceState(
    services,
    withVersion(text, { lineage: chosen.lineage || randomUUID(), serial }),
    foreign,
    `after snapshot ${chosen.number} was restored`,
  );
  settleUnsavedState(services);
  // What the lost version held besides cannot be reported, since no copy of it is left to compare with.
  const { known } = services.job.recovery;
  const isKept = (state: StateVersion) => state.lineage === known?.lineage && state.serial >= known.serial;
  if (known && !known.empty && ![current, ...snapshots].some(isKept)) services.report.add({ restoredBehind: true });

  const addresses = left.map(({ address }) => services.output.redact(address));
  const warning = left.length ? ` It does not know ${listSome(addresses, 5)}: the next plan reports that as lost.` : '';
  return `Restored snapshot ${chosen.number}, from ${chosen.note}.${warning}`;
}

async function textOf(services: EngineServices, { blob, number }: StateSnapshot): Promise<string> {
  const content = await services.host.blobs.get(blob);
  if (!content) throw new UserError(`Snapshot ${number} is gone or has been altered.`);
  return services.driver.state.decrypt(content);
}

/** What later states hold and the restored one does not. It would be created a second time. */
function leftOut(restored: State, later: State[]): Suspect[] {
  const differing = later.flatMap(({ ids }) => [...ids].filter(([address, id]) => restored.idOf(address) !== id));
  return [...new Map(differing).keys()].map((address) => ({ address, replaces: restored.idOf(address) }));
}
