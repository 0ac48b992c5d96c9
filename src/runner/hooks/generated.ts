// The files that hooks write in the working folder.

import * as fs from 'node:fs';
import { join } from 'node:path';
import { enginePathOf, readNote } from '../../engine/cli/init/data-folder.ts';
import type { JobInputs } from '../../model/job.ts';
import { isCode, isState } from '../../model/module.ts';
import { Failure } from '../../model/problem.ts';
import { sha256 } from '../../support/hash.ts';
import type { RunnerHost } from '../host.ts';
import { markOf, workdirOf, writtenSince } from '../workspace/workdir.ts';

const listFile = ({ privateDir }: RunnerHost) => join(privateDir, 'generated.json');

const listed = (host: RunnerHost): string[] => readNote<{ paths: string[] }>(listFile(host)).paths ?? [];

/** A fresh checkout would not have what the last job's hooks generated. A source file that they changed is put back. */
export function dropGenerated(host: RunnerHost): void {
  for (const path of listed(host)) fs.rmSync(join(host.workDir, path), { force: true });
  fs.rmSync(listFile(host), { force: true });
}

/** Does the work, and returns its result with the files that it has written, also if it then fails. */
export async function notingWrites<T>(
  host: RunnerHost,
  work: () => Promise<T>,
): Promise<{ result: T; written: string[] }> {
  const marks = () => new Map(writtenSince(workdirOf(host), 0).map((path) => [path, markOf(join(host.workDir, path))]));
  const before = marks();
  const written: string[] = [];
  try {
    return { result: await work(), written };
  } finally {
    for (const [path, mark] of marks())
      if (mark !== before.get(path) && !isState(path) && !enginePathOf(path)) written.push(path);
    fs.writeFileSync(listFile(host), JSON.stringify({ paths: [...listed(host), ...written] }));
  }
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
