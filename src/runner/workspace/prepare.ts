// Gets the working folder ready for the engine.

import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { backendOverride, hclString, localStatePath } from '../../engine/cli/backend.ts';
import { backendFile, type JobInputs, variablesFile } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import type { Import } from '../../model/records/recovery.ts';
import type { Context } from '../context.ts';
import type { RunnerHost } from '../host.ts';
import { dropJournals } from '../recovery/journal.ts';
import { place, placeInHome, removePlaced } from './placed-files.ts';
import { syncWorkdir, withoutOtherModules } from './workdir.ts';

export const lockFile = '.terraform.lock.hcl';

const importsFile = 'nigari_imports.tf';

/** The address has been checked to be one, and nothing more. */
const importBlock = ({ to, id }: Import) => `import {\n  to = ${to}\n  id = ${hclString(id)}\n}\n`;

export class SourceGone extends Failure {
  constructor() {
    super('ArtifactFailed', 'The stored source files for this job are gone.');
  }
}

export interface Prepared {
  /** The lock file as the source, or a file mapping, has it. */
  committedLock?: string;
  /** A state file that the source has where the engine would look for one. It is left out. */
  strayState?: string;
}

export async function writeFiles(context: Context): Promise<Prepared> {
  const { job, host, session } = context;
  const { dir, backend, workspace, variables, files = [], mainTf, cliConfig, imports } = job.inputs;
  mkdirSync(host.privateDir, { recursive: true, mode: 0o700 });
  removePlaced(context);
  if (job.inputs.refusal) throw new Failure('ArtifactFailed', job.inputs.refusal);
  const source = await host.source(job.inputs.tree);
  if (!source) throw new SourceGone();
  const tree = withoutOtherModules(source.tree, job.inputs.reach);

  // The engine would offer to copy this file over the backend's state.
  const stateFile = posix.join(dir, localStatePath('', workspace));
  const strayState = backend.kind !== 'module' && tree.delete(stateFile) ? stateFile : undefined;
  const mapped = (location: string) =>
    files
      .filter((file) => file.location === location)
      .map(({ path, content }) => ({ path, content: Buffer.from(content, 'base64') }));
  const inModule = [
    { path: variablesFile, content: variables },
    ...(mainTf === undefined ? [] : [{ path: 'main.tf', content: mainTf }]),
    ...mapped('workspace'),
    ...(imports ? [{ path: importsFile, content: imports.map(importBlock).join('') }] : []),
  ];
  syncWorkdir(context.workdir, tree, source.read);

  inModule.push(...varFileCopies(context));

  if (backend.kind === 'local') mkdirSync(host.stateDir, { recursive: true });
  const override = backendOverride(backend, {
    namespace: job.object.namespace,
    stateDir: host.stateDir,
    kubeconfig: host.kubeconfig,
  });
  if (override !== undefined) inModule.push({ path: backendFile, content: override });
  for (const { path, content } of inModule) place(context, join(session.cwd, path), content);
  placeInHome(context, mapped('home'));
  if (cliConfig !== undefined) {
    session.env.TF_CLI_CONFIG_FILE = join(host.privateDir, 'cli.tfrc');
    place(context, session.env.TF_CLI_CONFIG_FILE, cliConfig);
  }
  return { strayState, committedLock: committedLockIn(job.inputs, source) };
}

export function committedLockIn(
  inputs: JobInputs,
  source: Awaited<ReturnType<RunnerHost['source']>>,
): string | undefined {
  const mapped = inputs.files?.findLast(({ location, path }) => location === 'workspace' && path === lockFile);
  if (mapped) return Buffer.from(mapped.content, 'base64').toString();
  const lock = source?.tree.get(posix.join(inputs.dir, lockFile));
  return lock?.kind === 'file' ? source?.read(lock.hash).toString() : undefined;
}

/** OpenTofu needs variables for more than the plan, such as a passphrase in order to read state. It loads these itself. */
function varFileCopies({ job: { inputs }, host }: Context) {
  return (inputs.engine.name === 'tofu' ? (inputs.varFiles ?? []) : []).map((path, index) => ({
    path: `zzz_nigari_${String(index).padStart(3, '0')}.auto.tfvars${path.endsWith('.json') ? '.json' : ''}`,
    content: readFileSync(join(host.workDir, path)),
  }));
}

/** Empty state is not planned against while the source holds what is probably the real one. */
export function strayStateFailure({ job, host }: Context, strayState: string): Failure {
  const { backend, workspace } = job.inputs;
  const adopt =
    backend.kind === 'local'
      ? `Copy it to ${localStatePath(host.stateDir, workspace)}`
      : 'Push it to the backend with "state push"';
  const advice = `${adopt} to go on from it, or take it out of the source to start empty.`;
  return new Failure(
    'TFExecInitFailed',
    `The source holds a state file, ${strayState}, and the backend has none. ${advice}`,
  );
}

/** Removes the files that hold secrets. */
export function cleanUp(context: Context): void {
  try {
    rmSync(context.planFile, { force: true });
    removePlaced(context);
    // What was in doubt has been read from the journal.
    if (context.findings.doubt !== undefined) dropJournals(context);
  } catch {
    // The job's result matters more, and the next job removes them.
  }
}
