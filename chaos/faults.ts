// Each kind of fault, and the evidence that it landed.

import { setTimeout } from 'node:timers/promises';
import { readyOf } from '../src/model/status.ts';
import { kill } from '../test/support/scratch.ts';
import type { Outage } from './backend.ts';
import { mistakes } from './mistakes.ts';
import { isAlive } from './processes.ts';
import type { Rig } from './rig.ts';
import type { Fault, Kind } from './schedule.ts';
import type { Call } from './serve.ts';
import { within } from './wait.ts';

interface Moment extends Fault {
  /** The engine's call that is being held. */
  call?: Call;
  /** Lets the engine go on, while the fault lasts. */
  proceed(): void;
}

/** Resolves when the fault is over, with whether it landed. */
type Injection = (rig: Rig, moment: Moment) => Promise<boolean>;

/** Waits for the engine that runs now to end, and then a little. */
async function outlastEngine(rig: Rig, { lingerMs }: Moment): Promise<void> {
  const engine = rig.engine();
  await within(20_000, () => !engine || !isAlive(engine));
  await setTimeout(lingerMs);
}

const killRunner =
  (withEngine: boolean): Injection =>
  async (rig, { call }) => {
    const [all, engine] = [rig.processes(), rig.engine()];
    const runner = all.find(({ pid }) => pid === engine?.parent);
    const others = engine && withEngine ? [engine, ...all.filter(({ parent }) => parent === engine.pid)] : [];
    // An earlier fault may have taken the runner, and left the engine to be killed on its own.
    const killed = [...(runner ? [runner] : []), ...others].filter(({ pid }) => kill(pid));
    return killed.length > 0 && within(10_000, () => !killed.some(isAlive) && (!withEngine || call?.gone()));
  };

const breakBackend =
  (how: Outage['how']): Injection =>
  async (rig, moment) => {
    const { backend } = rig;
    if (!backend || backend.outage) return false;
    const outage = { how, hits: 0 };
    backend.outage = outage;
    moment.proceed();
    await within(10_000, () => outage.hits);
    await outlastEngine(rig, moment);
    backend.outage = undefined;
    return outage.hits > 0;
  };

export const injections: Record<Kind, Injection> = {
  ...mistakes,
  async 'kill-controller'({ nigari }, { proceed, lingerMs }) {
    if (!(await nigari.kill())) return false;
    proceed();
    await setTimeout(lingerMs);
    nigari.start();
    return true;
  },
  'kill-runner': killRunner(false),
  'kill-runner-and-engine': killRunner(true),
  'backend-outage': breakBackend('down'),
  'backend-lost-answer': breakBackend('lost-answer'),

  async 'full-disk'(rig, moment) {
    if (!rig.home.disk) return false;
    const { full, free } = await rig.home.disk.fill();
    const atWork = rig.engine() || readyOf(await rig.status())?.status === 'Unknown';
    moment.proceed();
    if (!moment.call) await within(1500, rig.engine);
    await outlastEngine(rig, moment);
    await free();
    return full && Boolean(atWork);
  },

  async 'api-server-restart'({ home }, { proceed, lingerMs }) {
    const restart = home.restartApiServer?.(async () => {
      proceed();
      await setTimeout(lingerMs);
    });
    await restart;
    return Boolean(restart);
  },

  async cancel({ nigari, engine }, { call, proceed, misses = 0 }) {
    const running = engine();
    const asked = nigari.run('cancel', 'app', '-o', 'json');
    // An interrupted engine may hang up, or wait for the answer to its call. On a busy machine the request comes late.
    await within(Math.min(2500 * 2 ** misses, 20_000), () => call?.gone() || !running || !isAlive(running));
    proceed();
    const { ok, stdout } = await asked;
    return ok && /Cancelled on request/.test(JSON.parse(stdout).message);
  },
};
