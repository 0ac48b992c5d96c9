// Runs `tofu` or `terraform` on this machine.

import * as fs from 'node:fs';
import { join } from 'node:path';
import { type Bytes, holdsText } from '../../support/large/bytes.ts';
import type { ApplyWatch, Driver, DriverSetup, EngineFiles, EnginePlan, PlanToApply } from '../driver.ts';
import { StalePlan } from '../formats/diagnostics.ts';
import { stateInPlan, typesInPlan } from '../formats/plan-file.ts';
import { readState, type State } from '../formats/state.ts';
import { apply } from './apply.ts';
import { localStatePath } from './backend.ts';
import { plan, showPlan } from './commands.ts';
import { dataFile, installedIn } from './init/data-folder.ts';
import { initialize } from './init/init.ts';
import { repeatedVariables, varFilePaths, writeInputFiles } from './input-files.ts';
import type { EngineSession } from './process.ts';
import { withKeptSchemas } from './schemas/commands.ts';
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

  const state = stateAccess(setup, session, files.ownState);
  /** The last plan, if the engine has made it with the providers that `init` has installed. */
  let made: { file: Buffer; state: State } | undefined;

  async function makePlan(): Promise<EnginePlan> {
    made = undefined;
    setup.place(files.plan, '');
    const startedAt = fs.statSync(files.plan).ctimeMs;
    const { destroy, targets, replace } = inputs;
    const settings = { ...options, file: files.plan, destroy, targets, replace, varFiles: varFilePaths(inputs) };
    const { changes, text } = await setup.timed('plan', () => plan(session, settings, setup.log));
    const file = fs.readFileSync(files.plan);
    const found = stateInPlan(file) ?? readState(await state.pull());
    made = holdsText(text, 'Provider development overrides are in effect') ? undefined : { file, state: found };
    return { changes, text, file, state: found, startedAt };
  }

  function show(): Promise<Bytes> {
    const command = (using: EngineSession) => showPlan(using, files.plan);
    return made ? withKeptSchemas(setup, session, typesInPlan(made.file, made.state), command) : command(session);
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
    show,
    apply: applyPlan,
    state,
  };
}
