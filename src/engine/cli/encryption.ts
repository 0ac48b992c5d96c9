// With OpenTofu's state encryption, `state pull` decrypts state and `state push` wants it decrypted. Copies that nigari
// keeps pass through a local backend, where the engine encrypts and decrypts them as it does state itself.

import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Bytes } from '../../support/large/bytes.ts';
import type { CurrentState, DriverSetup } from '../driver.ts';
import { isEncrypted } from '../formats/state.ts';
import { backendOverride, localStatePath } from './backend.ts';
import { init, pullState, pushState } from './commands.ts';
import { dataFile } from './init/data-folder.ts';
import { codeMatches } from './input-files.ts';
import type { EngineSession } from './process.ts';

/** A wrong yes only costs time: the engine then writes the copy unencrypted, as it does state. */
function mayEncrypt({ inputs }: DriverSetup, { cwd, env }: EngineSession): boolean {
  if (inputs.engine.name !== 'tofu') return false;
  return Boolean(env.TF_ENCRYPTION) || codeMatches(cwd, /\bencryption"?\s*[:{]/);
}

export async function encrypt(
  setup: DriverSetup,
  session: EngineSession,
  { text, stored }: CurrentState,
): Promise<Bytes> {
  if (stored !== undefined || !mayEncrypt(setup, session)) return stored ?? text;
  return onLocalBackend(setup, session, async (local, file) => {
    const clear = join(setup.folders.privateDir, 'clear.tfstate');
    setup.place(clear, text.subarray());
    await pushState(local, clear, true);
    return fs.readFileSync(file);
  });
}

export async function decrypt(setup: DriverSetup, session: EngineSession, content: Buffer): Promise<string> {
  if (!isEncrypted(content)) return content.toString();
  return onLocalBackend(setup, session, (local, file) => {
    fs.writeFileSync(file, content, { mode: 0o600 });
    return pullState(local).then(String);
  });
}

async function onLocalBackend<T>(
  setup: DriverSetup,
  session: EngineSession,
  work: (local: EngineSession, stateFile: string) => Promise<T>,
) {
  const stateDir = join(setup.folders.privateDir, 'local-backend');
  const dataDir = join(stateDir, 'data');
  // The engine reads override files in the order of their names.
  const override = join(session.cwd, 'zzz_nigari_override.tf');
  fs.rmSync(stateDir, { recursive: true, force: true });
  fs.mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  try {
    for (const name of ['modules', 'providers']) {
      const installed = dataFile(session.cwd, name);
      if (fs.existsSync(installed)) fs.symlinkSync(installed, join(dataDir, name));
    }
    setup.place(override, backendOverride({ kind: 'local' }, { namespace: '', stateDir }) ?? '');
    const local = { ...session, env: { ...session.env, TF_DATA_DIR: dataDir, TF_WORKSPACE: '' } };
    await init(local, ['-get=false'], 'default', () => {});
    return await work(local, localStatePath(stateDir, 'default'));
  } finally {
    fs.rmSync(override, { force: true });
    fs.rmSync(stateDir, { recursive: true, force: true });
  }
}
