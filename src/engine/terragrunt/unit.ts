// Runs Terragrunt for one unit, and tells its calls of the engine apart.

import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { engineTitles } from '../../model/inputs/engine.ts';
import type { UnitInputs } from '../../model/inputs/terragrunt.ts';
import { cacheFolder } from '../../model/inputs/terragrunt.ts';
import { Failure } from '../../model/problem.ts';
import { standIns } from '../../plan/downstream/stand-ins.ts';
import { isRecord, structureIn } from '../../support/json.ts';
import type { DriverSetup } from '../driver.ts';
import { type EngineError, NotStarted } from '../formats/diagnostics.ts';
import { locateTerragrunt } from '../install/terragrunt.ts';
import { dependencyReader, type StandInFor } from './dependencies.ts';
import { dropGeneratedFiles, unitOf } from './folders.ts';
import type { Ending, Invocation, Terragrunt } from './invocation.ts';
import { invoke, messageFor } from './invocation.ts';
import type { RenderedDependency } from './mocks.ts';
import type { EngineCall } from './relay.ts';
import { installRelay } from './relay.ts';

/** These would have Terragrunt run other units, or hide what it did. */
const overruled =
  /^(TG|TERRAGRUNT)_(ALL|GRAPH|WORKING_DIR|CONFIG|DOWNLOAD(_DIR)?|NO_AUTO_INIT|LOG_(DISABLE|CUSTOM_FORMAT))$/;

/** A unit's configuration as `terragrunt render` gives it. */
export interface Rendered extends Record<string, unknown> {
  dependency?: Record<string, RenderedDependency> | null;
  prevent_destroy?: boolean;
}

const ownRelays = `relay-${randomUUID()}`;

/** A folder for a new relay. Those that a killed runner has left are removed. */
function newRelayDir(privateDir: string): string {
  for (const name of readdirSync(privateDir))
    if (name.startsWith('relay-') && !name.startsWith(ownRelays)) rmSync(join(privateDir, name), { recursive: true });
  return mkdtempSync(join(privateDir, ownRelays));
}

export async function openUnit(setup: DriverSetup, inputs: UnitInputs, standInFor: StandInFor = () => standIns[0]) {
  const { folders, processSettings } = setup;
  const { engine } = setup.inputs;
  const unitDir = join(folders.workDir, setup.inputs.dir);
  const relayDir = newRelayDir(folders.privateDir);
  const dependencies = dependencyReader(setup, inputs, standInFor);
  const refused = Object.keys(processSettings.env).find((name) => overruled.test(name));
  if (refused) throw new Failure('TFExecNewFailed', `${refused} is set, but nigari chooses that itself. Remove it.`);
  /** The engine's commands that the running invocation is for. */
  let awaited: string[] = [];
  let fault: Failure | undefined;
  const caches = new Set<string>();

  function intercept(call: EngineCall): boolean {
    const [command = ''] = call.args;
    const owner = unitOf(call.cwd);
    if (owner) caches.add(call.cwd);
    // Terragrunt tells a hook where the engine is, and what a hook runs is its own affair.
    const isHooks = call.env.TG_CTX_HOOK_NAME !== undefined;
    if (/^-+version$/.test(command))
      call.answer({ code: 0, stdout: `${engineTitles[engine.name]} v${engine.version}\n` });
    else if (!isHooks && owner === unitDir && awaited.includes(command)) return false;
    else if (!isHooks && owner && owner !== unitDir && ['init', 'output'].includes(command))
      dependencies.answer(call, owner);
    else if (!isHooks && !owner && awaited.includes(command)) {
      fault = new Failure(
        'TFExecInitFailed',
        `Terragrunt runs the engine outside ${cacheFolder}. nigari needs Terragrunt 1.0 or later, and a unit without download_dir.`,
      );
      call.answer({ code: 1 });
    } else call.answer({ forward: engine.path ?? engine.name });
    return true;
  }

  const terragrunt: Terragrunt = {
    binary: await locateTerragrunt(processSettings.env, setup.log),
    // nigari has a provider cache of its own, and the one of Terragrunt would end with its process.
    env: {
      ...installRelay(relayDir, engine.name, processSettings.env),
      TG_NO_AUTO_PROVIDER_CACHE_DIR: 'true',
      TG_PROVIDER_CACHE: 'false',
      TG_NO_TIPS: 'true',
    },
    relayDir,
    signal: processSettings.signal,
    log: setup.log,
    intercept,
  };

  /** An error for a Terragrunt that has ended too early. Its paths are those in the source. */
  function failure(command: EngineError['command'], ending: Ending): Error {
    const excluded = 'It did not run the engine. Does the unit have an exclude block?';
    const detail = ending.code === 0 ? excluded : messageFor(ending).replaceAll(`${folders.workDir}/`, '');
    return dependencies.deferred() ?? fault ?? new NotStarted(command, [{ summary: 'Terragrunt failed', detail }]);
  }

  async function complete(command: EngineError['command'], cwd: string, args: string[]): Promise<string> {
    awaited = [];
    const ending = await invoke(terragrunt, cwd, args, true).ended;
    if (ending.code !== 0 || dependencies.deferred()) throw failure(command, ending);
    return ending.stdout;
  }

  return {
    unitDir,
    failure,
    outputs: dependencies.outputs,
    unknownOutputs: dependencies.unknownOutputs,
    deferred: dependencies.deferred,
    /** Starts `terragrunt run`, which calls `init` first. */
    run(args: string[]): Invocation {
      awaited = ['init', args[0] ?? ''];
      return invoke(terragrunt, unitDir, ['run', '--', ...args]);
    },
    generateStack: (dir: string) => complete('init', join(folders.workDir, dir), ['stack', 'generate']),
    async render(): Promise<Rendered> {
      const printed = await complete('plan', unitDir, ['render', '--format=json']);
      // The output of `run_cmd` comes before it.
      const rendered = structureIn(printed.split('\n').findLast((line) => line.startsWith('{')) ?? '');
      if (!isRecord(rendered))
        throw new Failure('TFExecPlanFailed', 'terragrunt render did not print the unit as JSON.');
      return rendered;
    },
    close(): void {
      rmSync(relayDir, { recursive: true, force: true });
      if (inputs.encrypted || inputs.encryptedEndings) for (const cwd of caches) dropGeneratedFiles(cwd);
    },
  };
}

export type Unit = Awaited<ReturnType<typeof openUnit>>;
