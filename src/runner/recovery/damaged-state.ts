// A full disk can cut a state file short, and the engine then refuses even to replace it.

import * as fs from 'node:fs';
import { sameVersion } from '../../plan/state/state-check.ts';
import { structureIn } from '../../support/json.ts';
import type { EngineServices } from '../services.ts';

/** Returns whether there was such a file. */
export function setAsideIfDamaged(file: string | undefined, log: (line: string) => void): boolean {
  if (!file || !fs.existsSync(file) || structureIn(fs.readFileSync(file, 'utf8')) !== undefined) return false;
  const aside = `${file}.damaged-${Date.now()}`;
  fs.renameSync(file, aside);
  log(`${file} cannot be read, and is now ${aside}.`);
  return true;
}

/** Puts back the state from before an apply that has damaged it. What that apply made is reported as possibly lost already. */
export async function repairOwnState({ job, host, driver, output }: EngineServices): Promise<void> {
  const { doubt, known, snapshots } = job.recovery;
  const file = driver.files.ownState;
  if (!file || !doubt || !setAsideIfDamaged(file, output.log)) return;
  const before = snapshots.find((snapshot) => sameVersion(known, snapshot));
  const content = before && (await host.blobs.get(before.blob));
  if (!content) return;
  fs.writeFileSync(`${file}.new`, content, { mode: 0o600 });
  fs.renameSync(`${file}.new`, file);
  output.log(`Put snapshot ${before.number} in its place.`);
}
