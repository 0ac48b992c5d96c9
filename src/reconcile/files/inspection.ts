// Reads a module's code together with what its object adds, and captures the files that it may read.

import type { Hook } from '../../model/schema/hooks.ts';
import type { Given } from '../../module/evaluation/given.ts';
import { inspectModule, ModuleNotFound } from '../../module/inspect.ts';
import { inspectUnit } from '../../module/terragrunt/inspect.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { UserError } from '../../support/errors.ts';
import { filesOfHooks } from './hook-files.ts';
import { sourcePath, withFile } from './module-extras.ts';

/** What an object adds to its module's code. Paths are in the source. */
export interface Additions {
  texts: string[];
  mainTf?: string;
  varFiles: string[];
  watched: string[];
  given?: Given;
  isUnit?: boolean;
  hooks?: Hook[];
}

async function inspect(
  snapshot: Snapshot,
  path: string,
  { texts, mainTf, varFiles, watched: listed, given, isUnit, hooks = [] }: Additions,
) {
  const view =
    mainTf === undefined ? snapshot.view : withFile(snapshot.view, sourcePath('path', path, 'main.tf'), mainTf);
  const missing = varFiles.find((file) => view.kind(file) !== 'file');
  if (missing !== undefined) {
    throw new UserError(
      `spec.tfVarsFiles: ${missing} is not a file in the source. ${snapshot.omissions?.message ?? ''}`.trim(),
    );
  }
  // A variable file's quoted values may be paths, like any variable's.
  const quoted = varFiles.flatMap((file) =>
    [
      ...view
        .read(file)
        .toString()
        .matchAll(/"([^"\n]*)"/g),
    ].map(([, text = '']) => text),
  );
  const values = [...texts, ...quoted];
  const inspecting = isUnit
    ? inspectUnit(view, sourcePath('path', '', path), values)
    : inspectModule(view, path, values, given);
  const { clues, ...found } = await inspecting.catch((error: unknown) => {
    const isAbsent = error instanceof ModuleNotFound;
    throw isAbsent && snapshot.omissions ? new UserError(`${error.message} ${snapshot.omissions.message}`) : error;
  });
  const watched = [...listed, ...filesOfHooks(view, found.dir, hooks)];
  const { folders, files, unproved } = found.footprint;
  const footprint = { folders: [...folders, ...watched], files: [...files, ...varFiles], unproved };
  const hints = [...clues.hints, ...[...watched, ...clues.named].map((path) => ({ path, ending: '' }))];
  const needs = found.needs && {
    folders: [...found.needs.folders, ...footprint.folders],
    files: [...found.needs.files, ...footprint.files],
  };
  // A hook may use any file, like a provisioner.
  return {
    module: { ...found, footprint, ...(needs && { needs }), ...(hooks.length > 0 && { roams: true }) },
    clues: { ...clues, hints },
  };
}

/**
 * An edit between inspecting and capturing would pair the old code's footprint with the new code, so both are repeated. A folder
 * that keeps changing is taken as it is, and the next change is noticed as usual.
 */
export async function inspectAndCapture(snapshot: Snapshot, path: string, additions: Additions) {
  for (let attempt = 1; ; attempt++) {
    const inspected = await inspect(snapshot, path, additions);
    const captured = snapshot.capture(inspected.module.footprint);
    if (!snapshot.wasEdited?.() || attempt === 3) return { ...inspected, captured };
  }
}
