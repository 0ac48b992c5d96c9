// A saved plan may hold the absolute paths of local state and of the working folder, and its apply writes there.

import { entriesInPlan } from '../../engine/formats/plan-file.ts';
import type { ShownPlan } from '../../engine/formats/plan-json.ts';
import type { JobInputs } from '../../model/job.ts';
import type { SavedPlan } from '../../model/records/plan.ts';
import { sha256 } from '../../support/hash.ts';
import { holdsText } from '../../support/large/bytes.ts';
import type { RunnerHost } from '../host.ts';

const foldersOf = (host: RunnerHost, inputs: JobInputs): string =>
  sha256(JSON.stringify([host.workDir, inputs.backend.kind === 'local' && host.stateDir])).slice(0, 16);

const anyFolders = 'none';

/** A plan that holds neither path can be applied from another data folder. */
export const foldersIn = (host: RunnerHost, inputs: JobInputs, { json }: ShownPlan): string =>
  inputs.backend.kind === 'local' || inputs.terragrunt || holdsText(json, JSON.stringify(host.workDir).slice(1, -1))
    ? foldersOf(host, inputs)
    : anyFolders;

/** Whether the data folder has been moved or copied since the plan was made. */
export function madeElsewhere(host: RunnerHost, inputs: JobInputs, { folders }: SavedPlan, file: Buffer): boolean {
  if (folders) return folders !== anyFolders && folders !== foldersOf(host, inputs);
  if (inputs.backend.kind !== 'local') return false;
  // An earlier release noted no folders, so the backend's settings in the file have to tell. An encrypted one cannot.
  const [settings] = entriesInPlan(file, (name) => name === 'tfplan') ?? [];
  return !settings?.includes(`${host.stateDir}/`);
}
