// What an apply needs from plan time besides the plan file. It may run days later, on another runner.

import { existsSync, lstatSync, readFileSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import type { PlanContent } from '../../engine/formats/plan-json.ts';
import { Failure } from '../../model/problem.ts';
import type { SavedPlan, Versions } from '../../model/records/plan.ts';
import type { Entry } from '../../source/tree.ts';
import { sha256 } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import type { Suspect } from '../changes/suspects.ts';
import type { Context } from '../context.ts';
import { currentLock, moduleVersions } from '../initialize.ts';
import { placedFiles } from './placed-files.ts';
import { isState, writeEntry, writtenSince } from './workdir.ts';

const sizeLimit = 256 * 2 ** 20;

export interface Attachments {
  lock?: string;
  /** Files that the plan wrote in the working folder. The archive holds each under its position in this list. */
  files: { path: string; kind: Entry['kind'] }[];
  /** The remote modules that the plan used. Their files are among `files`, since their sources may move. */
  modules: Versions;
  /** Files that it wrote elsewhere. They are not ours to put back, so they are only checked. */
  elsewhere: { path: string; hash: string }[];
  /** The resources that state must hold afterwards. */
  expected: string[];
  creates?: Suspect[];
}

const modulesDir = ({ job }: Context) => join(job.inputs.dir, '.terraform', 'modules');

const hashOf = (file: string) =>
  statSync(file, { throwIfNoEntry: false })?.isFile() ? sha256(readFileSync(file)) : '';

export function packAttachments(
  context: Context,
  plan: PlanContent,
  creates: Suspect[],
  planStartedAt: number,
): Buffer {
  const { root } = context.workdir;
  const modules = moduleVersions(context);
  const placed = placedFiles(context);
  const made = writtenSince(context.workdir, planStartedAt).filter(
    (path) => !isState(path) && !placed.includes(join(root, path)),
  );
  const fetched = Object.keys(modules).length ? writtenSince(context.workdir, 0, modulesDir(context)) : [];
  const written = [...new Set([...made, ...fetched])].map((path) => ({ path, stat: lstatSync(join(root, path)) }));
  if (written.reduce((sum, { stat }) => sum + stat.size, 0) > sizeLimit) {
    throw new Failure(
      'TFExecPlanFailed',
      `The plan wrote more than ${sizeLimit / 2 ** 20} MiB of files, too much to keep.`,
    );
  }
  const attachments: Attachments = {
    lock: currentLock(context),
    files: written.map(({ path, stat }) => ({
      path,
      kind: stat.isSymbolicLink() ? 'symlink' : stat.mode & 0o100 ? 'executable' : 'file',
    })),
    modules,
    elsewhere: plan.writtenPaths
      .map((path) => resolve(context.session.cwd, path))
      .filter((path) => relative(root, path).startsWith('../') && existsSync(path))
      .map((path) => ({ path, hash: hashOf(path) })),
    expected: plan.expected,
    creates,
  };
  const contents = written.map(({ path, stat }, index) => [
    index,
    stat.isSymbolicLink() ? readlinkSync(join(root, path), 'buffer') : readFileSync(join(root, path)),
  ]);
  const entries = { 'index.json': Buffer.from(JSON.stringify(attachments)), ...Object.fromEntries(contents) };
  return Buffer.from(zipSync(entries, { level: 0 }));
}

export function unpackAttachments(archive: Buffer) {
  const entries = unzipSync(archive);
  const entry = (name: string | number) => entries[name] ?? new Uint8Array();
  const attachments: Attachments = JSON.parse(Buffer.from(entry('index.json')).toString());
  return {
    ...attachments,
    creates: attachments.creates ?? attachments.expected.map((address): Suspect => ({ address })),
    restore(context: Context) {
      const { root } = context.workdir;
      const moved = canonicalJson(moduleVersions(context)) !== canonicalJson(attachments.modules);
      if (moved) rmSync(join(root, modulesDir(context)), { recursive: true, force: true });
      attachments.files.forEach(({ path, kind }, index) => {
        writeEntry(join(root, path), kind, entry(index));
      });
    },
    /** A file from plan time that is gone or changed, and cannot be put back. */
    missing: () => attachments.elsewhere.find(({ path, hash }) => hashOf(path) !== hash)?.path,
  };
}

// A saved plan holds the absolute paths of local state and of the working folder, and its apply writes there.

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
