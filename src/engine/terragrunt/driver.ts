// Runs a unit through Terragrunt. Terragrunt copies the module, generates files, reads dependencies and runs its hooks.
// Each time that it calls the engine, the ordinary driver runs in that folder, with that environment and those arguments.

import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { UnitInputs } from '../../model/inputs/terragrunt.ts';
import { stackFolder } from '../../model/inputs/terragrunt.ts';
import { lockFile } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import { readNote } from '../../support/files/read-file.ts';
import { sha256 } from '../../support/hash.ts';
import { shellWord } from '../../support/process/shell.ts';
import { currentLock } from '../cli/init/data-folder.ts';
import type {
  ApplyWatch,
  Driver,
  DriverSetup,
  EnginePlan,
  InitOptions,
  OpenDriver,
  PlanRequest,
  PlanToApply,
} from '../driver.ts';
import { EngineError, formatDiagnostics } from '../formats/diagnostics.ts';
import type { UnitNote } from './folders.ts';
import {
  codeDigest,
  dropGeneratedUnits,
  dropModuleCode,
  markAsRepository,
  moveUnsavedState,
  requireInit,
} from './folders.ts';
import type { Ending, Invocation } from './invocation.ts';
import { messageFor } from './invocation.ts';
import { localStateIn, localStateOf, refuseStateInCache } from './local-state.ts';
import { mocksUsed } from './mocks.ts';
import { unknownInputsOf } from './planned.ts';
import type { EngineCall, Reply } from './relay.ts';
import type { Unit } from './unit.ts';
import { openUnit } from './unit.ts';

/** A `terragrunt run` that waits for the answer to a call. */
interface Paused {
  command: DriverSetup['command'];
  invocation: Invocation;
  call: EngineCall;
}

export function terragruntDriver(setup: DriverSetup, inputs: UnitInputs, open: OpenDriver): Driver {
  const { workDir, privateDir } = setup.folders;
  const noteFile = join(privateDir, 'terragrunt.json');
  const stored = readNote<UnitNote>(noteFile);
  // After a move of the data folder, it names the folder of the original.
  const note: UnitNote = stored.cwd?.startsWith(workDir + sep) ? stored : {};
  const saveNote = (more: UnitNote) => writeFileSync(noteFile, JSON.stringify(Object.assign(note, more)));
  let unit: Unit;
  let paused: Paused | undefined;
  let initCall: EngineCall | undefined;
  let code = '';
  let { planned } = setup.inputs;
  /** The driver for the folder and environment of the last call. */
  let current = open(setup);
  const planFile = current.files.plan;

  /** The arguments of the call go before nigari's own, as the engine does with those in TF_CLI_ARGS. */
  function driverFor({ cwd, env, args: [command, ...args] }: Pick<EngineCall, 'cwd' | 'env' | 'args'>): Driver {
    const name = `TF_CLI_ARGS_${command}`;
    const words = args.filter((arg) => arg !== planFile && arg !== '-destroy').map(shellWord);
    const added = words.length ? { [name]: [env[name], ...words].filter(Boolean).join(' ') } : {};
    // Terragrunt may have set it for a cache of its own.
    const { TF_PLUGIN_CACHE_DIR, ...own } = env;
    return open({
      ...setup,
      inputs: {
        ...setup.inputs,
        planned,
        dir: relative(workDir, cwd),
        initKey: command === 'init' ? sha256(code + words.join()) : '',
      },
      processSettings: { ...setup.processSettings, env: { ...own, ...added } },
    });
  }

  async function start(command: Paused['command']): Promise<Paused> {
    await paused?.invocation.kill();
    if (note.cwd) requireInit(note.cwd);
    // Terragrunt leaves out the variables of `extra_arguments` if the last argument is a file that exists.
    if (command === 'apply' && !existsSync(planFile)) setup.place(planFile, '');
    const args = {
      plan: setup.inputs.destroy ? ['plan', '-destroy'] : ['plan'],
      apply: ['apply', planFile],
      state: ['state', 'list'],
    };
    const invocation = unit.run(args[command]);
    const call = await setup.timed('terragrunt', invocation.next);
    if (!call) throw unit.failure('init', await invocation.ended);
    paused = { command, invocation, call };
    const deferred = unit.deferred();
    if (deferred) throw deferred;
    return paused;
  }

  async function prepare(beforeInit?: () => Promise<void>): Promise<void> {
    unit ??= await openUnit(setup, inputs);
    markAsRepository(workDir);
    const isFresh = note.tree !== setup.inputs.tree || setup.asked;
    moveUnsavedState(note.cwd, privateDir);
    const earlierLock = isFresh && note.cwd ? dropModuleCode(note.cwd) : undefined;
    // Terragrunt copies the lock file back to the unit, and from there to the cache.
    if (isFresh) rmSync(join(unit.unitDir, lockFile), { force: true });
    if (inputs.stack !== undefined && (isFresh || !existsSync(unit.unitDir))) {
      dropGeneratedUnits(join(workDir, inputs.stack, stackFolder), note.stateFile);
      await unit.generateStack(inputs.stack);
    }
    await beforeInit?.();
    if (planned)
      planned = { ...planned, variables: { ...(await unknownInputsOf(setup, inputs)), ...planned.variables } };
    const { call } = await start(setup.command);
    if (isFresh) note.lock = currentLock(call.cwd);
    if (earlierLock && call.cwd === note.cwd) writeFileSync(join(call.cwd, lockFile), earlierLock);
    saveNote({ cwd: call.cwd, tree: setup.inputs.tree });
    moveUnsavedState(privateDir, call.cwd);
    code = codeDigest(call.cwd);
    initCall = call.args[0] === 'init' ? call : { ...call, args: ['init'] };
    current = driverFor({ ...call, args: [] });
    await current.prepare();
  }

  async function init(options: InitOptions): Promise<boolean> {
    if (!initCall) throw new Error('The unit has not been prepared.');
    const { cwd, args } = initCall;
    const wanted = { ...options, lock: options.lock ?? note.lock };
    const key = sha256(JSON.stringify([code, args, inputs.origin]));
    const call = initCall;
    const initWith = (file?: string) =>
      driverFor({ ...call, args: file ? [...args, `-backend-config=path=${file}`] : args }).init(wanted);
    const ran = await initWith(note.state?.key === key ? note.state.file : undefined);
    refuseStateInCache(cwd, setup.inputs.workspace);
    saveNote({ stateFile: localStateOf(cwd) });
    const inSource = localStateIn(workDir, cwd);
    if (inSource !== undefined && setup.isPod)
      throw new Failure(
        'TFExecInitFailed',
        `The unit would keep its state in ${inSource}, which is lost with the runner's pod. Give it a remote backend.`,
      );
    if (inSource === undefined || !inputs.origin) return ran;
    const file = join(inputs.origin, inSource);
    saveNote({ state: { key, file } });
    return initWith(file);
  }

  /** Lets Terragrunt go on to its command, does the work in the engine's place, and waits for the hooks after it. */
  async function through<T>(command: 'plan' | 'apply', work: (call: EngineCall) => Promise<T>): Promise<[T, Ending]> {
    const { invocation, call: first } = paused?.command === command ? paused : await start(command);
    let call: EngineCall | undefined = first;
    while (call && call.args[0] !== command) {
      call.answer({ code: 0 });
      call = await invocation.next();
    }
    paused = undefined;
    if (!call) throw unit.failure(command, await invocation.ended);
    async function finish(reply: Reply): Promise<Ending> {
      // Terragrunt may try again after an error. nigari does that itself, with a new plan.
      for (; call; call = await invocation.next()) call.answer(reply);
      return invocation.ended;
    }
    try {
      const result = await work(call);
      return [result, await finish({ code: 0 })];
    } catch (error) {
      await finish({ code: 1, stderr: error instanceof EngineError ? formatDiagnostics(error.diagnostics, '') : '' });
      throw error;
    }
  }

  async function plan(request: PlanRequest): Promise<EnginePlan> {
    const [made, ending] = await through('plan', (call) => {
      current = driverFor(call);
      return current.plan(request);
    });
    if (ending.code !== 0) throw unit.failure('plan', ending);
    const rendered = inputs.mayMock || setup.inputs.destroy ? await setup.timed('terragrunt', unit.render) : {};
    if (setup.inputs.destroy && rendered.prevent_destroy)
      throw new Failure('TFExecPlanFailed', 'The unit sets prevent_destroy, so it cannot be destroyed.');
    // A hook of Terragrunt may have written to the file.
    setup.place(planFile, made.file);
    return {
      ...made,
      mocked: mocksUsed({
        workDir,
        unitDir: unit.unitDir,
        outputs: unit.outputs(),
        dependencies: rendered.dependency ?? {},
        ...(inputs.mayMock && { reads: inputs.reads, unrendered: inputs.unrendered }),
        warnings: ending.warnings,
      }),
    };
  }

  async function apply(saved: PlanToApply, watch: ApplyWatch): Promise<void> {
    const approved = readFileSync(planFile);
    const [, ending] = await through('apply', async (call) => {
      setup.place(planFile, approved);
      await driverFor(call)
        .apply(saved, watch)
        .catch((error: unknown) => {
          const env = withoutChangedInputs(call.env, error);
          return env ? driverFor({ ...call, env }).apply(saved, watch) : Promise.reject(error);
        });
    });
    if (ending.code !== 0) watch.onLateFailure?.(messageFor(ending).replaceAll(`${workDir}/`, ''));
  }

  return {
    get files() {
      return current.files;
    },
    get state() {
      return current.state;
    },
    prepare,
    init,
    installed: () => current.installed(),
    plan,
    show: () => current.show(),
    apply,
    async close() {
      await paused?.invocation.kill();
      unit?.close();
    },
  };
}

/**
 * An input such as `timestamp()` has another value at the apply, and OpenTofu then refuses the plan before it does
 * anything. The plan has the approved value, so the variable is not needed.
 */
function withoutChangedInputs(env: Record<string, string>, error: unknown): Record<string, string> | undefined {
  const diagnostics = error instanceof EngineError ? error.diagnostics : [];
  const names = diagnostics.map(
    ({ detail }) => /^Value saved in the plan file for variable "([^"]+)"/.exec(detail)?.[1],
  );
  if (!names.length || names.includes(undefined)) return undefined;
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !names.some((changed) => name === `TF_VAR_${changed}`)),
  );
}
