// A full disk can cut a state file short, and the engine then refuses even to replace it.
import * as fs from 'node:fs';
import { structureIn } from '../../support/json.ts';
import type { Context } from '../context.ts';
import { sameVersion } from './snapshots.ts';
import { ownStateFile } from './state-access.ts';

/** Returns whether there was such a file. */
export function setAsideIfDamaged(context: Context, file: string | undefined): boolean {
  if (!file || !fs.existsSync(file) || structureIn(fs.readFileSync(file, 'utf8')) !== undefined) return false;
  const aside = `${file}.damaged-${Date.now()}`;
  fs.renameSync(file, aside);
  context.log(`${file} cannot be read, and is now ${aside}.`);
  return true;
}

/** Puts back the state from before an apply that has damaged it. What that apply made is already in doubt. */
export async function mendOwnState(context: Context): Promise<void> {
  const { doubt, known, snapshots } = context.job.recovery;
  const file = ownStateFile(context);
  if (!file || !doubt || !setAsideIfDamaged(context, file)) return;
  const before = snapshots.find((snapshot) => sameVersion(known, snapshot));
  const content = before && (await context.host.blobs.get(before.blob));
  if (!content) return;
  fs.writeFileSync(`${file}.new`, content, { mode: 0o600 });
  fs.renameSync(`${file}.new`, file);
  context.log(`Put snapshot ${before.number} in its place.`);
}
