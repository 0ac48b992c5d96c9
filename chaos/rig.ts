// Everything that one lane runs on.

import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { engineEnv } from '../test/support/tools.ts';
import { startBackend } from './backend.ts';
import { createChecker, idsIn } from './checker.ts';
import { embeddedHome } from './embedded.ts';
import { createJournal } from './journal.ts';
import { type ControlPlane, kubernetesHome } from './kubernetes.ts';
import { moduleText } from './module.ts';
import { nigariIn } from './nigari.ts';
import { isEngine, processesOf } from './processes.ts';
import { type Provider, startProvider } from './provider.ts';
import type { LaneSpec, Phase } from './schedule.ts';
import type { Call } from './serve.ts';
import { within } from './wait.ts';

/** Called as each phase comes up. The engine's call is not answered until this resolves. */
export type AtPhase = (phase: Phase, call?: Call) => Promise<void>;

export async function createRig(spec: LaneSpec, dir: string, plane: () => Promise<ControlPlane>, at: AtPhase) {
  mkdirSync(join(dir, 'project', 'app'), { recursive: true });
  if (spec.home !== 'process') mkdirSync(join(dir, 'tmp'));
  const cliConfig = join(dir, 'cli.tfrc');
  copyFileSync(engineEnv.TF_CLI_CONFIG_FILE, cliConfig);
  const processes = () => processesOf(cliConfig);
  /** The engine that last greeted the provider, if it was an apply. Its writes can arrive after it was killed. */
  let applying: number | undefined;

  const journal = createJournal(spec, dir);
  const checker = createChecker(journal);
  const provider: Provider = await startProvider({
    pause(point, call) {
      if (point !== 'hello') return at(point, call);
      applying = processes().find((found) => isEngine(found) && found.argv.includes('apply'))?.pid;
      return at(applying ? 'before-apply' : 'planning', call);
    },
    onWrite(write) {
      journal.note(`provider: ${write.action} ${JSON.stringify(write.thing)}`);
      checker.onWrite(write, provider.things(), applying);
    },
  });
  writeFileSync(join(dir, 'project', 'app', 'main.tf'), moduleText(provider.url));
  const backend = spec.backend === 'http' ? await startBackend((call) => at('saving', call), journal.note) : undefined;
  const home =
    spec.home === 'embedded' ? embeddedHome(spec, dir) : await kubernetesHome(spec, dir, cliConfig, await plane());

  return {
    journal,
    checker,
    provider,
    backend,
    home,
    at,
    /** The spec of the round. */
    declared: {} as Record<string, unknown>,
    async declare(spec: Record<string, unknown>, name = 'app'): Promise<void> {
      // Another lane may be restarting the API server.
      const declare = () => home.declare(spec, name).then(() => true);
      if (!(await within(120_000, () => declare().catch(() => false)))) await declare();
    },
    nigari: nigariIn(home, dir, cliConfig, journal),
    processes,
    engine: () => processes().find(isEngine),
    /** Nothing while the API server is down or the disk is too full to read. */
    status: (name = 'app') => home.status(name).catch(() => undefined),
    /** Nothing if it cannot be read just now. */
    idsInState: async () => (backend ? idsIn(backend.state) : home.state().then(idsIn, () => undefined)),
  };
}

export type Rig = Awaited<ReturnType<typeof createRig>>;
