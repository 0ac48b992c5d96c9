// With OpenTofu's state encryption, `state pull` gives state in clear and `state push` wants it so. Copies that nigari
// keeps pass through a local backend, where the engine encrypts and decrypts them as it does state itself.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { backendOverride, localStatePath } from '../engine/cli/backend.ts';
import { init, pullState, pushState } from '../engine/cli/commands.ts';
import type { EngineSession } from '../engine/cli/process.ts';
import type { Context } from './context.ts';
import { codeMatches } from './module-code.ts';
import { type CurrentState, calmly } from './recovery/state-access.ts';
import { place } from './workspace/placed-files.ts';

export const isEncrypted = (content: Buffer): boolean =>
  content.includes('"encrypted_data"') && !content.includes('"resources"');

/** A wrong guess costs time only: the engine then writes the copy in clear, as it does state. */
function mayEncrypt({ session: { cwd, env }, job }: Context): boolean {
  if (job.inputs.engine.name !== 'tofu') return false;
  return Boolean(env.TF_ENCRYPTION) || codeMatches(cwd, /\bencryption"?\s*[:{]/);
}

/** The state, protected as the backend has it. */
export async function sealed(context: Context, { text, stored }: CurrentState): Promise<Buffer> {
  if (stored !== undefined || !mayEncrypt(context)) return Buffer.from(stored ?? text);
  return onLocalBackend(context, async (session, file) => {
    const clear = join(context.host.privateDir, 'clear.tfstate');
    place(context, clear, text);
    await pushState(session, clear, true);
    return fs.readFileSync(file);
  });
}

export async function inClear(context: Context, content: Buffer): Promise<string> {
  if (!isEncrypted(content)) return content.toString();
  return onLocalBackend(context, (session, file) => {
    fs.writeFileSync(file, content, { mode: 0o600 });
    return pullState(session);
  });
}

async function onLocalBackend<T>(context: Context, work: (session: EngineSession, file: string) => Promise<T>) {
  const stateDir = join(context.host.privateDir, 'local-backend');
  const dataDir = join(stateDir, 'data');
  // The engine reads override files in the order of their names.
  const override = join(context.session.cwd, 'zzz_nigari_override.tf');
  fs.rmSync(stateDir, { recursive: true, force: true });
  fs.mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  try {
    for (const name of ['modules', 'providers']) {
      const installed = join(context.session.cwd, '.terraform', name);
      if (fs.existsSync(installed)) fs.symlinkSync(installed, join(dataDir, name));
    }
    place(context, override, backendOverride({ kind: 'local' }, { namespace: '', stateDir }) ?? '');
    const session = { ...calmly(context), env: { ...context.session.env, TF_DATA_DIR: dataDir, TF_WORKSPACE: '' } };
    await init(session, ['-get=false'], 'default', () => {});
    return await work(session, localStatePath(stateDir, 'default'));
  } finally {
    fs.rmSync(override, { force: true });
    fs.rmSync(stateDir, { recursive: true, force: true });
  }
}
