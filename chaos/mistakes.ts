// What people do to an object that is at rest. Nothing may be written at the provider because of it.
import type { Reason } from '../src/model/problem.ts';
import { readyOf, type Status } from '../src/model/status.ts';
import type { Rig } from './rig.ts';
import type { Fault, Mistake } from './schedule.ts';
import { within } from './wait.ts';

const patienceMs = 120_000;

/** Waits for a status of the object, and reports a violation if it does not come. */
async function expectStatus(
  rig: Rig,
  name: string,
  what: string,
  check: (status: Status) => unknown,
): Promise<boolean> {
  const look = () => rig.status(name).then((status) => status && check(status));
  if (await within(patienceMs, look)) return true;
  rig.journal.violate('not-held', `${name} should be ${what}, and says: ${readyOf(await rig.status(name))?.message}`);
  return false;
}

const ready = (rig: Rig, name: string) =>
  expectStatus(rig, name, 'ready', (status) => readyOf(status)?.status === 'True');
const held = (rig: Rig, name: string, why: RegExp) =>
  expectStatus(rig, name, `held (${why.source})`, (status) => status.holds?.some((text) => why.test(text)));
const withReason = (rig: Rig, name: string, reason: Reason) =>
  expectStatus(rig, name, reason, (status) => readyOf(status)?.reason === reason);

/** A command may fail while another lane restarts the API server. */
async function insist(rig: Rig, ...args: string[]): Promise<void> {
  if (!(await within(patienceMs, async () => (await rig.nigari.run(...args)).ok)))
    rig.journal.violate('not-converged', `"nigari ${args.join(' ')}" keeps failing.`);
}

async function renameTo(rig: Rig, from: string, to: string): Promise<void> {
  await rig.home.remove(from);
  await rig.declare({ ...rig.declared, approvePlan: 'auto' }, to);
  // It finds its state if that does not go by its name, or if an earlier rename has left a copy.
  const safe = (status: Status) =>
    readyOf(status)?.status === 'True' || /looks like \S+ renamed/.test(String(readyOf(status)?.message));
  if (!(await expectStatus(rig, to, 'ready or held', safe))) return;
  await insist(rig, 'rename', from, to);
  await ready(rig, to);
}

/** Each resolves with whether it landed. */
export const mistakes: Record<Mistake, (rig: Rig, fault: Fault) => Promise<boolean>> = {
  /** Half of the backups lack the state. */
  async restore(rig, { lingerMs }) {
    const withoutState = lingerMs > 0;
    await rig.declare({ ...rig.declared, approvePlan: 'auto' });
    await ready(rig, 'app');
    await rig.nigari.kill();
    await rig.home.restore(withoutState && !rig.backend);
    if (withoutState && rig.backend) rig.backend.state = undefined;
    rig.nigari.start();
    await within(patienceMs, () => rig.status());
    await rig.nigari.run('reconcile', 'app', '--timeout', '60s');
    if (withoutState && (await withReason(rig, 'app', 'StateChanged'))) await insist(rig, 'state', 'restore', 'app');
    return true;
  },

  /** There and back, since the lane goes on under the first name. */
  async rename(rig) {
    await renameTo(rig, 'app', 'renamed');
    await renameTo(rig, 'renamed', 'app');
    return true;
  },

  async 'shared-state'(rig) {
    const backendConfig = rig.declared.backendConfig ?? { secretSuffix: 'app', inClusterConfig: true };
    const things = { intruder: { generation: 0, value: 0 } };
    await rig.declare({ vars: [{ name: 'things', value: things }], approvePlan: 'auto', backendConfig }, 'intruder');
    // One that comes back keeps its waiting plan, and a restore may have given the state a new lineage since.
    await within(patienceMs, () => rig.status('intruder'));
    await rig.nigari.run('reconcile', 'intruder', '--timeout', '60s');
    await held(rig, 'intruder', /shares its state with \S+\/app,/);
    await withReason(rig, 'app', 'StateShared');
    await rig.home.remove('intruder');
    return true;
  },

  /** A `run` whose file defines the object without its things has to be refused, and a plain one has to pass. */
  async 'second-command'(rig) {
    const { nigari, home, journal } = rig;
    const files = home.files?.({ ...rig.declared, vars: [{ name: 'things', value: {} }], approvePlan: 'auto' });
    if (!files) return false;
    const [clashing, plain] = await Promise.all([
      nigari.run('run', '-f', files.other),
      nigari.run('run', '-f', files.own),
    ]);
    if (clashing.ok || !plain.ok)
      journal.violate('not-held', `The second commands said: ${clashing.all}\n${plain.all}`);
    return true;
  },
};
