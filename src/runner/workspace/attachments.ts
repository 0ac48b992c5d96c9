// What an apply needs from plan time besides the plan file. It may run days later, on another runner.

import { existsSync, lstatSync, readFileSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import type { Driver } from '../../engine/driver.ts';
import type { PlanContent } from '../../engine/formats/plan-json.ts';
import { unitOf } from '../../engine/terragrunt/folders.ts';
import { isState } from '../../model/inputs/module.ts';
import { cacheFolder } from '../../model/inputs/terragrunt.ts';
import { Failure } from '../../model/problem.ts';
import type { Versions } from '../../model/records/plan.ts';
import { type Entry, kindOnDisk } from '../../source/tree.ts';
import { canonicalJson } from '../../support/json.ts';
import { hashOfFile } from '../../support/large/bytes.ts';
import { generatedFiles, noteGenerated } from '../hooks/generated.ts';
import type { RunnerHost } from '../host.ts';
import type { Suspect } from '../recovery/lost/suspects.ts';
import { placedFiles } from './placed-files.ts';
import { workdirOf, writeEntry, writtenSince } from './workdir.ts';

const sizeLimit = 256 * 2 ** 20;

export interface Attachments {
  lock?: string;
  /** Files that the plan wrote in the working folder. The archive holds each under its position in this list. */
  files: { path: string; kind: Entry['kind'] }[];
  /** The remote modules that the plan used. Their files are among `files`, since their sources may move. */
  modules: Versions;
  /** Files that it wrote elsewhere. nigari does not write outside the working folder, so they are only checked. */
  elsewhere: { path: string; hash: string }[];
  /** The resources that state must hold afterwards. */
  expected: string[];
  creates?: Suspect[];
  /** Those of `files` that hooks wrote. They are removed when a job ends. */
  generated?: string[];
}

const hashOf = (file: string) => (statSync(file, { throwIfNoEntry: false })?.isFile() ? hashOfFile(file) : '');

export function packAttachments(
  host: RunnerHost,
  driver: Driver,
  { content, creates, startedAt }: { content: PlanContent; creates: Suspect[]; startedAt: number },
): Buffer {
  const workdir = workdirOf(host);
  const { root } = workdir;
  const { modules, lock } = driver.installed();
  const [placed, generated] = [placedFiles(host), generatedFiles(host)];
  // Terragrunt copies and generates files in the caches of dependencies, too.
  const isOwn = (path: string) =>
    !path.includes(`${cacheFolder}/`) || unitOf(join(root, path)) === unitOf(driver.files.module);
  const made = [
    ...generated.filter((path) => existsSync(join(root, path))),
    ...writtenSince(workdir, startedAt),
  ].filter((path) => !isState(path) && !placed.includes(join(root, path)) && isOwn(path));
  const fetched = Object.keys(modules).length
    ? writtenSince(workdir, 0, relative(root, driver.files.downloadedModules))
    : [];
  const written = [...new Set([...made, ...fetched])].map((path) => ({ path, stat: lstatSync(join(root, path)) }));
  if (written.reduce((sum, { stat }) => sum + stat.size, 0) > sizeLimit) {
    throw new Failure(
      'TFExecPlanFailed',
      `The plan wrote more than ${sizeLimit / 2 ** 20} MiB of files, too much to keep.`,
    );
  }
  const attachments: Attachments = {
    lock,
    files: written.map(({ path, stat }) => ({ path, kind: kindOnDisk(stat) })),
    modules,
    elsewhere: content.writtenPaths
      .map((path) => resolve(driver.files.module, path))
      .filter((path) => relative(root, path).startsWith('../') && existsSync(path))
      .map((path) => ({ path, hash: hashOf(path) })),
    expected: content.expected,
    creates,
    generated: generated.filter((path) => made.includes(path)),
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
    restore(host: RunnerHost, driver: Driver) {
      const moved = canonicalJson(driver.installed().modules) !== canonicalJson(attachments.modules);
      if (moved) rmSync(driver.files.downloadedModules, { recursive: true, force: true });
      noteGenerated(host, attachments.generated ?? []);
      attachments.files.forEach(({ path, kind }, index) => {
        writeEntry(join(host.workDir, path), kind, [entry(index)]);
      });
    },
    /** A file from plan time that is gone or changed, and cannot be put back. */
    missing: () => attachments.elsewhere.find(({ path, hash }) => hashOf(path) !== hash)?.path,
  };
}

export type Unpacked = ReturnType<typeof unpackAttachments>;
