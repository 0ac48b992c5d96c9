// A saved plan holds the absolute paths of local state and of the working folder, and its apply writes there.
import { unzipSync } from 'fflate';
import { sha256 } from '../model/hash.ts';
import type { SavedPlan } from '../model/records.ts';
import type { Context } from './context.ts';

export const foldersOf = ({ host, job }: Context): string =>
  sha256(JSON.stringify([host.workDir, job.inputs.backend.kind === 'local' && host.stateDir])).slice(0, 16);

/** Whether the data folder has been moved or copied since the plan was made. */
export function madeElsewhere(context: Context, { folders }: SavedPlan, file: Buffer): boolean {
  if (folders) return folders !== foldersOf(context);
  if (context.job.inputs.backend.kind !== 'local') return false;
  // An earlier release noted no folders, so the backend's settings in the file have to tell. An encrypted one cannot.
  if (file.toString('latin1', 0, 2) !== 'PK') return true;
  const { tfplan = [] } = unzipSync(file, { filter: ({ name }) => name === 'tfplan' });
  return !Buffer.from(tfplan).includes(`${context.host.stateDir}/`);
}
