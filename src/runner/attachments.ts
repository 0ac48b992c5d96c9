// What an apply needs from plan time besides the plan file. It may run days later, on another runner.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import type { PlanContent } from '../engine/plan-json.ts';
import { Failure } from '../model/errors.ts';
import { sha256 } from '../model/hash.ts';
import type { Context } from './context.ts';
import { currentLock, generatedFiles } from './prepare.ts';
import { isState, writeEntry, writtenSince } from './workdir.ts';

const sizeLimit = 256 * 2 ** 20;

export interface Attachments {
  lock?: string;
  /** Files that the plan wrote in the working folder. The archive holds each under its position in this list. */
  files: { path: string; executable: boolean }[];
  /** Files that it wrote elsewhere. They are not ours to put back, so they are only checked. */
  elsewhere: { path: string; hash: string }[];
  /** The resources that state must hold afterwards. */
  expected: string[];
}

const hashOf = (file: string) =>
  statSync(file, { throwIfNoEntry: false })?.isFile() ? sha256(readFileSync(file)) : '';

export function packAttachments(context: Context, plan: PlanContent, planStartedAt: number): Buffer {
  const { root } = context.workdir;
  const written = writtenSince(context.workdir, planStartedAt)
    .filter((path) => !isState(path) && !generatedFiles.includes(basename(path)))
    .map((path) => ({ path, stat: statSync(join(root, path)) }));
  if (written.reduce((sum, { stat }) => sum + stat.size, 0) > sizeLimit) {
    throw new Failure(
      'TFExecPlanFailed',
      `The plan wrote more than ${sizeLimit / 2 ** 20} MiB of files, too much to keep.`,
    );
  }
  const attachments: Attachments = {
    lock: currentLock(context),
    files: written.map(({ path, stat }) => ({ path, executable: Boolean(stat.mode & 0o100) })),
    elsewhere: plan.writtenPaths
      .map((path) => resolve(context.session.cwd, path))
      .filter((path) => relative(root, path).startsWith('../') && existsSync(path))
      .map((path) => ({ path, hash: hashOf(path) })),
    expected: plan.expected,
  };
  const contents = written.map(({ path }, index) => [index, readFileSync(join(root, path))]);
  const entries = { 'index.json': Buffer.from(JSON.stringify(attachments)), ...Object.fromEntries(contents) };
  return Buffer.from(zipSync(entries, { level: 0 }));
}

export function unpackAttachments(archive: Buffer) {
  const entries = unzipSync(archive);
  const entry = (name: string | number) => entries[name] ?? new Uint8Array();
  const attachments: Attachments = JSON.parse(Buffer.from(entry('index.json')).toString());
  return {
    ...attachments,
    restore(root: string) {
      attachments.files.forEach(({ path, executable }, index) => {
        writeEntry(join(root, path), executable ? 'executable' : 'file', entry(index));
      });
    },
    /** A file from plan time that is gone or changed, and cannot be put back. */
    missing: () => attachments.elsewhere.find(({ path, hash }) => hashOf(path) !== hash)?.path,
  };
}
