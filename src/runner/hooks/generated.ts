// The files that hooks write in the working folder.

import * as fs from 'node:fs';
import { join } from 'node:path';
import { enginePathOf } from '../../engine/cli/init/data-folder.ts';
import { isCode, isState } from '../../model/inputs/module.ts';
import type { JobInputs } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import type { Hook } from '../../model/schema/hooks.ts';
import { changeMark } from '../../support/files/change-mark.ts';
import { readNote } from '../../support/files/read-file.ts';
import { sha256 } from '../../support/hash.ts';
import type { Bytes } from '../../support/large/bytes.ts';
import type { RunnerHost } from '../host.ts';
import type { Services } from '../services.ts';
import { sourceFilesIn, workdirOf, writtenSince } from '../workspace/workdir.ts';
import { type HookResults, hooksOf, noResults, runHooks } from './hooks.ts';

const listFile = ({ privateDir }: RunnerHost) => join(privateDir, 'generated.json');

export const generatedFiles = (host: RunnerHost): string[] => readNote<{ paths: string[] }>(listFile(host)).paths ?? [];

export function noteGenerated(host: RunnerHost, paths: string[]): void {
  if (paths.length) fs.writeFileSync(listFile(host), JSON.stringify({ paths: [...generatedFiles(host), ...paths] }));
}

/** A fresh checkout would not have what hooks have generated. A source file that they changed is put back. */
export function dropGenerated(host: RunnerHost): void {
  for (const path of generatedFiles(host)) fs.rmSync(join(host.workDir, path), { force: true });
  fs.rmSync(listFile(host), { force: true });
}

/** Does the work, and returns its result with the files that it has written, also if it then fails. */
export async function notingWrites<T>(
  host: RunnerHost,
  work: () => Promise<T>,
): Promise<{ result: T; written: string[] }> {
  const marks = () =>
    new Map(writtenSince(workdirOf(host), 0).map((path) => [path, changeMark(join(host.workDir, path))]));
  const before = marks();
  const written: string[] = [];
  try {
    return { result: await work(), written };
  } finally {
    for (const [path, mark] of marks())
      if (mark !== before.get(path) && !isState(path) && !enginePathOf(path)) written.push(path);
    // A file that the module wrote stays the module's, also if a hook has touched it.
    noteGenerated(
      host,
      written.filter((path) => !before.has(path)),
    );
  }
}

/**
 * Runs the hooks of a stage after the plan is made. Until it is applied, code that they write and files that they
 * change are removed. `altered` says that files are missing now, and have to be put back.
 */
export async function runLateHooks(
  services: Services,
  stage: Hook['stage'],
  planJson: Bytes | undefined,
): Promise<HookResults & { altered: boolean }> {
  const { job, host } = services;
  if (!hooksOf(job.inputs, stage).length) return { ...noResults, altered: false };
  const existing = new Set([...sourceFilesIn(workdirOf(host)), ...writtenSince(workdirOf(host), 0)]);
  const { result, written } = await notingWrites(host, () => runHooks(services, stage, planJson));
  if (stage === 'after-apply') return { ...result, altered: false };
  const changed = written.filter((path) => isCode(path) || existing.has(path));
  for (const path of changed) fs.rmSync(join(host.workDir, path), { force: true });
  return {
    ...result,
    altered: changed.length > 0 || [...existing].some((path) => !changeMark(join(host.workDir, path))),
  };
}

/** A hash of the code among the files. Generated code must not bring a backend that nigari's default would replace. */
export function generatedCode({ workDir }: RunnerHost, { backend }: JobInputs, paths: string[]): string | undefined {
  const code = paths
    .filter(isCode)
    .sort()
    .map((path) => ({ path, text: fs.readFileSync(join(workDir, path), 'utf8') }));
  const withBackend = code.find(({ text }) => /\bbackend\s+"?\w+"?\s*\{|"backend"\s*:\s*\{/.test(text));
  if (withBackend && (backend.kind === 'local' || backend.kind === 'kubernetes')) {
    throw new Failure(
      'HookFailed',
      `A hook has written a backend to ${withBackend.path}. To use it, set spec.backendConfig.disable.`,
    );
  }
  return code.length ? sha256(JSON.stringify(code)) : undefined;
}
