// The source files in which the engine, or Terragrunt, has found syntax errors.

import { posix } from 'node:path';
import { copiedVarFile } from '../engine/cli/input-files.ts';
import type { EngineError } from '../engine/formats/diagnostics.ts';
import { unparsableForTerragrunt, unparsableIn } from '../engine/formats/faults.ts';
import type { JobInputs } from '../model/job.ts';

/** They are part of the ledger. */
const fileLimit = 10;

export function unparsableFiles({ diagnostics }: EngineError, inputs: JobInputs): string[] | undefined {
  // Terragrunt puts the files of a unit and of its module into one folder.
  const folders = [inputs.dir, inputs.terragrunt?.module ?? []].flat();
  const files = unparsableIn(diagnostics).flatMap(
    (file) => copiedVarFile(inputs, file) ?? folders.map((folder) => posix.join(folder, file)),
  );
  const all = [...files, ...(inputs.terragrunt ? unparsableForTerragrunt(diagnostics) : [])];
  return all.length ? all.slice(0, fileLimit) : undefined;
}
