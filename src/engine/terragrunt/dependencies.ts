// Answers the calls with which Terragrunt reads the outputs of a unit's dependencies.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { UnitInputs } from '../../model/terragrunt.ts';
import { cacheFolder } from '../../model/terragrunt.ts';
import { messageOf } from '../../support/errors.ts';
import { isRecord, leavesOf, parseJson } from '../../support/json.ts';
import { documentIn } from '../cli/commands.ts';
import { sessionOf } from '../cli/driver.ts';
import { currentLock, dataFile } from '../cli/init/data-folder.ts';
import { keepProviders, lendProviders } from '../cli/init/provider-cache.ts';
import { captureEngine } from '../cli/process.ts';
import type { DriverSetup } from '../driver.ts';
import { localStateIn } from './local-state.ts';
import type { EngineCall, Reply } from './relay.ts';

/** The folder of the unit that a folder in a `.terragrunt-cache` belongs to. */
export const unitOf = (cwd: string): string | undefined =>
  cwd.includes(`/${cacheFolder}/`) ? cwd.slice(0, cwd.lastIndexOf(`/${cacheFolder}/`)) : undefined;

export function dependencyReader(setup: DriverSetup, { origin, recorded }: UnitInputs) {
  const { workDir, privateDir, providersDir } = setup.folders;
  /** By folder. Each is read once in a job, so that all of the job sees the same. */
  const outputs = new Map<string, string>();
  const oneAtATime = pLimit(1);
  const recordOf = (unitDir: string) => recorded.find(({ dir }) => join(workDir, dir) === unitDir);

  function keep(unitDir: string, json: string): Reply {
    outputs.set(unitDir, json);
    const all = Object.values(parseJson(json) ?? {}).filter(isRecord);
    setup.addSecrets(all.flatMap(({ sensitive, value }) => (sensitive ? leavesOf(value) : [])));
    return { code: 0, stdout: json };
  }

  async function run({ cwd, env }: EngineCall, args: string[], more = {}) {
    const session = { ...sessionOf(setup), cwd, env: { ...env, ...more }, watch: undefined };
    const { code, stdout, stderr } = await captureEngine(session, args);
    return { code: code ?? 1, stdout, stderr };
  }

  async function init(call: EngineCall): Promise<Reply> {
    const cache = { sharedDir: providersDir, privateDir: join(privateDir, 'dependency-providers') };
    // Links into the provider cache go first: `init` would write through them.
    for (const name of ['providers', 'terraform.tfstate'])
      rmSync(dataFile(call.cwd, name), { recursive: true, force: true });
    const { code, stderr } = await run(call, call.args, lendProviders(cache, currentLock(call.cwd)));
    await keepProviders(cache, dataFile(call.cwd, 'providers'));
    return { code, stderr };
  }

  /** Local state inside the source is not in this object's working folder. */
  async function read(call: EngineCall, unitDir: string): Promise<Reply> {
    const inSource = localStateIn(workDir, call.cwd);
    const record = recordOf(unitDir);
    if (inSource !== undefined && !origin && record) return keep(unitDir, record.json);
    const where = inSource !== undefined && origin ? [`-state=${join(origin, inSource)}`] : [];
    const reply = await run(call, [...call.args, ...where]);
    return reply.code ? reply : keep(unitDir, documentIn(reply.stdout));
  }

  async function replyTo(call: EngineCall, unitDir: string): Promise<Reply> {
    const record = recordOf(unitDir);
    const known = outputs.get(unitDir) ?? (record?.elsewhere ? record.json : undefined);
    if (call.args[0] === 'init') return known === undefined ? oneAtATime(() => init(call)) : { code: 0 };
    return known === undefined ? read(call, unitDir) : keep(unitDir, known);
  }

  return {
    answer(call: EngineCall, unitDir: string): void {
      void replyTo(call, unitDir)
        .catch((error: unknown) => ({ code: 1, stderr: messageOf(error) }))
        .then(call.answer);
    },
    /** The values that have been read, by folder. */
    outputs: () => new Map([...outputs].map(([unitDir, json]) => [unitDir, valuesIn(json)])),
  };
}

const valuesIn = (json: string): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(parseJson(json) ?? {}).map(([name, output]) => [name, isRecord(output) ? output.value : undefined]),
  );
