// Reads and writes the object's state through the engine, in a folder that is ready.

import * as fs from 'node:fs';
import { join } from 'node:path';
import { localStatePath } from '../../engine/cli/backend.ts';
import { pullState, pushState } from '../../engine/cli/commands.ts';
import { readState, type State } from '../../engine/formats/state.ts';
import type { SeenState } from '../../model/records/recovery.ts';
import { isCredential } from '../../model/spec.ts';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import type { Context } from '../context.ts';
import { lastBackend } from '../initialize.ts';
import { place } from '../workspace/placed-files.ts';
import { pastLock } from './locks.ts';
import { locationOf } from './state-location.ts';

export interface CurrentState extends State {
  /** In clear. */
  text: string;
  /** As the backend stores it, where that is known. */
  stored?: string;
}

export const ownStateFile = ({ job: { inputs }, host }: Context) =>
  inputs.backend.kind === 'local' ? localStatePath(host.stateDir, inputs.workspace) : undefined;

/** An interruption must not keep what the engine has saved from being read. */
export const calmly = ({ session }: Context) => ({ ...session, signal: new AbortController().signal });

export async function currentState(context: Context): Promise<CurrentState> {
  const file = ownStateFile(context);
  const stored = file && fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
  // Encrypted state has no list of resources, and only the engine can read it.
  const text = stored?.includes('"resources"') ? stored : await pullState(calmly(context));
  return { ...readState(text), text, stored };
}

export async function writeState(context: Context, text: string, force = false): Promise<CurrentState> {
  const file = join(context.host.privateDir, 'pushed.tfstate');
  place(context, file, text);
  await pastLock(context, () => pushState(context.session, file, force));
  return currentState(context);
}

export function seen(context: Context, { lineage, serial, empty }: State): SeenState {
  const { type, config = {} } = lastBackend(context);
  const settings = Object.entries(config).filter(([name, value]) => value !== null && !isCredential(name));
  const { salt, inputs } = context.job;
  const where = canonicalJson([type, Object.fromEntries(settings), inputs.workspace]);
  const location = locationOf({ ...context.session, type, config, workspace: inputs.workspace });
  return { lineage, serial, empty, place: keyedHash(salt, where).slice(0, 16), ...location };
}
