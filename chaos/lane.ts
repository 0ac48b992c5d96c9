// One object, taken through rounds of edit, faults and recovery until its faults are used up or a rule is broken.
import { setTimeout } from 'node:timers/promises';
import { readyOf } from '../src/model/status.ts';
import { kill } from '../test/support/scratch.ts';
import { createInjector, type Injector } from './injector.ts';
import type { Journal } from './journal.ts';
import type { ControlPlane } from './kubernetes.ts';
import { edit, type Wanted } from './module.ts';
import { attend } from './operator.ts';
import { randomFrom } from './random.ts';
import { createRig, type Rig } from './rig.ts';
import type { Fault, LaneSpec } from './schedule.ts';
import { within } from './wait.ts';

const faultsPerRound = 4;
/** From a round's last fault. */
const convergeMs = 120_000;
const barrenRounds = 8;

async function hasConverged(rig: Rig): Promise<boolean> {
  const existing = rig.provider.things();
  const inState = rig.checker.isAsDeclared(existing) && !rig.engine() && (await rig.idsInState());
  if (!inState) return false;
  rig.checker.importing.clear();
  rig.checker.audit(existing, inState, []);
  return inState.length === existing.length;
}

async function converge(rig: Rig, injector: Injector, auto: boolean): Promise<void> {
  const { journal } = rig;
  let said = '';
  let reason: string | undefined;
  let answered = { status: '', at: 0 };
  let [lastFault, lastChange] = [Date.now(), Date.now()];
  while (!journal.violations.length) {
    await setTimeout(100);
    const status = await rig.status();
    const ready = readyOf(status);
    const now = Date.now();
    const text = `${ready?.reason}: ${ready?.message.slice(0, 600)}`;
    if (ready && text !== said) journal.note(`status: ${text}`);
    if (ready) said = text;
    if (!injector.isCalm()) lastFault = now;
    // A failure that is retried in vain is not a change, unless the retry got as far as an apply.
    const changed = ready?.status === 'False' && ready.reason !== reason;
    if (changed) reason = ready.reason;
    if (ready?.message.startsWith('Applying')) reason = undefined;
    if (changed || !ready || lastFault === now) lastChange = now;

    if (now - lastFault > convergeMs)
      return journal.violate('not-converged', `${convergeMs / 1000}s after the last fault, the status is ${said}`);
    if (ready?.status === 'True' && injector.isCalm() && (await hasConverged(rig))) return;
    // Status takes a moment to show that it has been answered.
    if (!status || (answered.status === text && now - answered.at < 2000)) continue;
    const idleMs = now - lastChange;
    if (idleMs > 1000 && rig.engine()) continue;
    if (!(await attend(rig, status, auto, idleMs))) continue;
    answered = { status: text, at: Date.now() };
    lastChange = Date.now();
  }
}

/** Makes the next mistake, if one is due. No write is approved meanwhile, whatever the spec says. */
async function disturb(rig: Rig, injector: Injector, wanted: Wanted): Promise<void> {
  const before = rig.journal.landed.length;
  if (rig.journal.violations.length) return;
  rig.checker.startRound(wanted, false);
  injector.allow(1);
  await injector.at(rig, 'at-rest');
  injector.allow(0);
  if (rig.journal.landed.length > before) await converge(rig, injector, true);
}

export async function runLane(
  spec: LaneSpec,
  faults: Fault[],
  { seed, dir, plane }: { seed: number; dir: string; plane: () => Promise<ControlPlane> },
): Promise<Journal> {
  const injector = createInjector(faults);
  const rig: Rig = await createRig(spec, dir, plane, (phase, call) => injector.at(rig, phase, call));
  const { journal, backend } = rig;
  const backendConfig = backend && { customConfiguration: backend.configuration };
  let wanted: Wanted = {};
  let barren = 0;

  for (let round = 1; injector.queue.length && !journal.violations.length; round++) {
    const random = randomFrom(seed, spec.name, round);
    wanted = edit(wanted, round, random);
    const auto = random.below(2) === 0 && injector.queue[0]?.phase !== 'approved';
    journal.note(`ROUND ${round}, ${auto ? 'auto' : 'manual'}: ${JSON.stringify(wanted)}`);
    rig.checker.startRound(wanted, auto);
    injector.allow(faultsPerRound);
    rig.declared = { vars: [{ name: 'things', value: wanted }], approvePlan: auto ? 'auto' : '', backendConfig };
    await rig.declare(rig.declared);
    if (round === 1) rig.nigari.start();

    const before = journal.landed.length;
    await converge(rig, injector, auto);
    await disturb(rig, injector, wanted);
    if (!journal.violations.length) journal.counts.rounds++;
    barren = journal.landed.length > before ? 0 : barren + 1;
    if (barren >= barrenRounds)
      journal.violate('fault-did-not-land', `${barren} rounds went by for ${JSON.stringify(injector.queue[0])}.`);
  }

  injector.allow(0);
  await within(60_000, injector.isCalm);
  if (journal.violations.length) journal.note(`log of the last run: ${(await rig.nigari.run('logs', 'app')).all}`);
  await rig.nigari.kill();
  for (const { pid } of rig.processes()) kill(pid);
  return journal;
}
