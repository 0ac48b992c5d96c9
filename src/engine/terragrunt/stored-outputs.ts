// Confirms the outputs that a dependency's own object has recorded, by reading its state straight from the backend.
// That saves two runs of the engine for each dependency. In any doubt, the engine has to tell.

import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isCredential } from '../../model/credentials.ts';
import { asOutputJson } from '../../plan/outputs.ts';
import { readNote } from '../../support/files/read-file.ts';
import { sha256 } from '../../support/hash.ts';
import { dataFile, recordedBackend } from '../cli/init/data-folder.ts';
import type { EngineSession } from '../cli/process.ts';
import { readState } from '../formats/state.ts';
import { storedState } from '../stored/read.ts';
import { codeDigest } from './folders.ts';
import type { EngineCall } from './relay.ts';

export type Backend = ReturnType<typeof recordedBackend>;

export async function holdsOutputs(session: EngineSession, backend: Backend, json: string): Promise<boolean> {
  const isAdjusted = Object.keys(session.env).some((name) => /^TF_(WORKSPACE|DATA_DIR|CLI_ARGS(_\w+)?)$/.test(name));
  if (isAdjusted || existsSync(dataFile(session.cwd, 'environment'))) return false;
  const { type = 'local', config = {} } = backend;
  try {
    const { outputs } = readState((await storedState(type, { ...session, config, workspace: 'default' })) ?? '');
    // Encrypted state shows no outputs.
    return Object.keys(outputs).length > 0 && asOutputJson(outputs) === json;
  } catch {
    return false;
  }
}

/** The backends that `init` has set up, by dependency. Terragrunt often runs it in a folder that it then removes. */
export function dependencyBackends(privateDir: string) {
  const file = join(privateDir, 'dependency-backends.json');
  const read = () => readNote<Record<string, { key: string; backend: Backend }>>(file);
  const keyOf = ({ cwd, args }: EngineCall) => sha256(JSON.stringify([codeDigest(cwd), args]));
  return {
    /** What this `init` has given before. */
    recall(unitDir: string, call: EngineCall): Backend | undefined {
      const noted = read()[unitDir];
      return noted?.key === keyOf(call) ? noted.backend : undefined;
    },
    /** One whose settings hold a credential is not kept. */
    note(unitDir: string, call: EngineCall): void {
      const backend = recordedBackend(call.cwd);
      const isSecret = Object.entries(backend.config ?? {}).some(([name, value]) => value && isCredential(name));
      const noted =
        ['local', 's3'].includes(backend.type ?? '') && !isSecret ? { key: keyOf(call), backend } : undefined;
      writeFileSync(file, JSON.stringify({ ...read(), [unitDir]: noted }), { mode: 0o600 });
    },
  };
}
