// Answers the calls with which Terragrunt reads the outputs of a unit's dependencies.

import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { Deferred, type PlannedDependency } from '../../model/inputs/planned.ts';
import type { UnitInputs } from '../../model/inputs/terragrunt.ts';
import { type StandIn, withStandIn } from '../../plan/downstream/stand-ins.ts';
import { secretsAmong } from '../../plan/outputs.ts';
import { messageOf } from '../../support/errors.ts';
import { isMarked, isRecord, leavesOf, parseJson, toJson } from '../../support/json.ts';
import { documentIn } from '../cli/commands.ts';
import { sessionOf } from '../cli/driver.ts';
import { currentLock, dataFile, recordedBackend } from '../cli/init/data-folder.ts';
import { keepProviders, lendProviders } from '../cli/init/provider-cache.ts';
import { captureEngine, type EngineSession } from '../cli/process.ts';
import { aboutProviders, withoutProviders } from '../cli/schemas/commands.ts';
import type { DriverSetup } from '../driver.ts';
import { asStored } from '../planned-outputs.ts';
import { localStateIn } from './local-state.ts';
import type { EngineCall, Reply } from './relay.ts';
import { type Backend, dependencyBackends, holdsOutputs } from './stored-outputs.ts';

/** The text that takes the place of each unknown part of a planned output. */
export type StandInFor = (unitDir: string, output: string) => StandIn;

export function dependencyReader(setup: DriverSetup, { origin, recorded }: UnitInputs, standInFor: StandInFor) {
  const { workDir, privateDir, providersDir } = setup.folders;
  /** By folder. Each is read once in a job, so that all of the job sees the same. */
  const outputs = new Map<string, string>();
  const backends = dependencyBackends(privateDir);
  const oneAtATime = pLimit(1);
  const recordOf = (unitDir: string) => recorded.find(({ dir }) => join(workDir, dir) === unitDir);
  const plannedOf = (unitDir: string) =>
    setup.inputs.planned?.dependencies.find(({ dir }) => dir !== undefined && resolve(workDir, dir) === unitDir);
  const unknownOutputs = new Map<string, string[]>();
  let deferred: Deferred | undefined;

  function givePlanned(unitDir: string, { name, outputs: planned }: PlannedDependency): Reply {
    if (!planned) {
      deferred ??= new Deferred(`The unit reads the outputs of ${name}, which are not known until it is applied.`);
      return { code: 1, stderr: deferred.message };
    }
    const filled = Object.entries(planned).flatMap(([output, value]) =>
      Object.entries(withStandIn({ [output]: value }, standInFor(unitDir, output))),
    );
    const json = toJson(asStored(Object.fromEntries(filled)));
    const unknown = Object.keys(planned).filter((output) => isMarked(planned[output]?.unknown));
    if (unknown.length) unknownOutputs.set(unitDir, unknown);
    outputs.set(unitDir, json);
    setup.addSecrets(secretsAmong(planned));
    return { code: 0, stdout: json };
  }

  function keep(unitDir: string, json: string): Reply {
    outputs.set(unitDir, json);
    const all = Object.values(parseJson(json) ?? {}).filter(isRecord);
    setup.addSecrets(all.flatMap(({ sensitive, value }) => (sensitive ? leavesOf(value) : [])));
    return { code: 0, stdout: json };
  }

  const sessionFor = ({ cwd, env }: EngineCall, more = {}): EngineSession => ({
    ...sessionOf(setup),
    cwd,
    env: { ...env, ...more },
    watch: undefined,
  });

  /** Takes the recorded outputs, if state still has them. */
  async function confirm(call: EngineCall, unitDir: string, backend: Backend | undefined): Promise<Reply | undefined> {
    const record = recordOf(unitDir);
    const holds = record && backend && (await holdsOutputs(sessionFor(call), backend, record.json));
    return holds ? keep(unitDir, record.json) : undefined;
  }

  async function init(call: EngineCall, unitDir: string): Promise<Reply> {
    if (await confirm(call, unitDir, backends.recall(unitDir, call))) return { code: 0 };
    const cache = { sharedDir: providersDir, privateDir: join(privateDir, 'dependency-providers'), log: setup.log };
    // Links into the provider cache go first: `init` would write through them.
    for (const name of ['providers', 'terraform.tfstate'])
      rmSync(dataFile(call.cwd, name), { recursive: true, force: true });
    const { code, stderr } = await run(sessionFor(call, lendProviders(cache, currentLock(call.cwd))), call.args);
    await keepProviders(cache, dataFile(call.cwd, 'providers'));
    if (!code) backends.note(unitDir, call);
    return { code, stderr };
  }

  /** Local state inside the source is not in this object's working folder. */
  async function read(call: EngineCall, unitDir: string): Promise<Reply> {
    const inSource = localStateIn(workDir, call.cwd);
    const record = recordOf(unitDir);
    if (inSource !== undefined && !origin && record) return keep(unitDir, record.json);
    const file = inSource !== undefined && origin ? join(origin, inSource) : undefined;
    const backend = file ? { config: { path: file } } : recordedBackend(call.cwd);
    const confirmed = call.args.join(' ') === 'output -json' && (await confirm(call, unitDir, backend));
    if (confirmed) return confirmed;
    const args = file ? [...call.args, `-state=${file}`] : call.args;
    const quick = await withoutProviders(sessionFor(call), (using) => run(using, args));
    const reply = quick.code && aboutProviders.test(quick.stderr) ? await run(sessionFor(call), args) : quick;
    return reply.code ? reply : keep(unitDir, reply.stdout);
  }

  async function replyTo(call: EngineCall, unitDir: string): Promise<Reply> {
    const planned = plannedOf(unitDir);
    if (planned) return call.args[0] === 'init' ? { code: 0 } : givePlanned(unitDir, planned);
    const record = recordOf(unitDir);
    const known = outputs.get(unitDir) ?? (record?.elsewhere ? record.json : undefined);
    if (call.args[0] === 'init') return known === undefined ? oneAtATime(() => init(call, unitDir)) : { code: 0 };
    return known === undefined ? read(call, unitDir) : keep(unitDir, known);
  }

  return {
    answer(call: EngineCall, unitDir: string): void {
      void replyTo(call, unitDir)
        .catch((error: unknown) => ({ code: 1, stderr: messageOf(error) }))
        .then(call.answer);
    },
    /** The names of the planned outputs that have been given with stand-ins, by folder. */
    unknownOutputs: (): ReadonlyMap<string, string[]> => unknownOutputs,
    /** Set once outputs have been asked for that cannot be given. Terragrunt may have gone on with mocks. */
    deferred: () => deferred,
    /** The values that have been read, by folder. */
    outputs: () => new Map([...outputs].map(([unitDir, json]) => [unitDir, valuesIn(json)])),
  };
}

async function run(session: EngineSession, args: string[]) {
  const { code, stdout, stderr } = await captureEngine(session, args);
  return { code: code ?? 1, stdout: documentIn(stdout).toString(), stderr };
}

const valuesIn = (json: string): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(parseJson(json) ?? {}).map(([name, output]) => [name, isRecord(output) ? output.value : undefined]),
  );
