// Puts the source's files into the working folder.

import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import type { EngineFiles } from '../../engine/driver.ts';
import { isCode } from '../../model/inputs/module.ts';
import { type JobInputs, lockFile, mappedFiles } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import { sha256 } from '../../support/hash.ts';
import { hashOfFile } from '../../support/large/bytes.ts';
import type { RunnerHost } from '../host.ts';
import { placedFiles, removePlaced } from './placed-files.ts';
import { syncWorkdir, withoutOtherModules, workdirOf } from './workdir.ts';

export class SourceGone extends Failure {
  constructor() {
    super('ArtifactFailed', 'The stored source files for this job are gone.');
  }
}

export interface CheckedOut {
  /** The lock file as the source, or a file mapping, has it. */
  committedLock?: string;
  /** A state file that the source has where the engine would look for one. It is left out. */
  strayState?: string;
}

export async function checkOut(inputs: JobInputs, host: RunnerHost, files: EngineFiles): Promise<CheckedOut> {
  mkdirSync(host.privateDir, { recursive: true, mode: 0o700 });
  removePlaced(host);
  if (inputs.refusal) throw new Failure('ArtifactFailed', inputs.refusal);
  const source = await host.source(inputs.tree);
  if (!source) throw new SourceGone();

  const tree = withoutOtherModules(source.tree, inputs.reach);
  // The engine would offer to copy this file over the backend's state.
  const stateFile = relative(host.workDir, files.defaultState);
  const strayState = inputs.backend.kind !== 'module' && tree.delete(stateFile) ? stateFile : undefined;
  syncWorkdir(workdirOf(host), tree, source.parts);

  const mapped = mappedFiles(inputs, 'workspace').findLast(({ path }) => path === lockFile);
  const committed = source.tree.get(posix.join(inputs.dir, lockFile));
  const lock = mapped?.content ?? (committed?.kind === 'file' ? source.read(committed.hash) : undefined);
  return { strayState, committedLock: lock?.toString() };
}

/** A hash of the root module's own code, by which it is known again in another folder. */
export function codeHash(host: RunnerHost, moduleDir: string): string | undefined {
  const placed = placedFiles(host);
  const isOwn = (file: string) => !placed.includes(file) && statSync(file, { throwIfNoEntry: false })?.isFile();
  const files = readdirSync(moduleDir)
    .filter((name) => isCode(name) && !name.includes('.tfvars'))
    .sort()
    .map((name) => join(moduleDir, name))
    .filter(isOwn);
  return files.length ? sha256(files.map(hashOfFile).join()).slice(0, 16) : undefined;
}
