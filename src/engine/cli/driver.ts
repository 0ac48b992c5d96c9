// Runs `tofu` or `terraform` on this machine.

import * as fs from 'node:fs';
import { join } from 'node:path';
import type { ApplyWatch, Driver, DriverSetup, EngineFiles, EnginePlan, PlanToApply } from '../driver.ts';
import { StalePlan } from '../formats/diagnostics.ts';
import { readState, stateInPlan } from '../formats/state.ts';
import { apply } from './apply.ts';
import { localStatePath } from './backend.ts';
import { plan, pullState, showPlan } from './commands.ts';
import { dataFile, installedIn } from './init/data-folder.ts';
import { initialize } from './init/init.ts';
import { repeatedVariables, varFilePaths, writeInputFiles } from './input-files.ts';
import type { EngineSession } from './process.ts';
import { stateAccess } from './state-access.ts';

export function sessionOf({ inputs, folders, processSettings }: DriverSetup): EngineSession {
  const binary = inputs.engine.path ?? inputs.engine.name;
  return { ...processSettings, binary, cwd: join(folders.workDir, inputs.dir), scratchDir: folders.privateDir };
}

export function cliDriver(setup: DriverSetup): Driver {
  const { inputs, options, folders } = setup;
  const session = sessionOf(setup);
  const files: EngineFiles = {
    module: session.cwd,
    downloadedModules: dataFile(session.cwd, 'modules'),
    plan: join(folders.privateDir, 'tfplan'),
    unsavedState: join(session.cwd, 'errored.tfstate'),
    defaultState: localStatePath(session.cwd, inputs.workspace),
    ownState: inputs.backend.kind === 'local' ? localStatePath(folders.stateDir, inputs.workspace) : undefined,
  };

  async function makePlan(): Promise<EnginePlan> {
    setup.place(files.plan, '');
    const startedAt = fs.statSync(files.plan).ctimeMs;
    const { destroy, targets, replace } = inputs;
    const settings = { ...options, file: files.plan, destroy, targets, replace, varFiles: varFilePaths(inputs) };
    const { changes, text } = await setup.timed('plan', () => plan(session, settings, setup.log));
    const file = fs.readFileSync(files.plan);
    const state = stateInPlan(file) ?? readState(await pullState(session));
    return { changes, text, file, state, startedAt };
  }

  async function applyPlan({ remote }: PlanToApply, watch: ApplyWatch): Promise<void> {
    if (remote) throw new StalePlan("The workspace's execution mode has changed.");
    await apply(session, { ...options, file: files.plan, variableArgs: repeatedVariables(inputs, session) }, watch);
  }

  return {
    files,
    async prepare(beforeInit) {
      await beforeInit?.();
      writeInputFiles(setup, session.cwd);
    },
    init: (wanted) => initialize(setup, session, wanted),
    installed: () => installedIn(session.cwd),
    plan: makePlan,
    show: () => showPlan(session, files.plan),
    apply: applyPlan,
    state: stateAccess(setup, session, files.ownState),
  };
}
