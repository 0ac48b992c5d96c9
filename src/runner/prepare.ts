// Gets the working folder ready for the engine.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { backendOverride, localStatePath } from '../engine/backend.ts';
import { init } from '../engine/commands.ts';
import { keepProviders, lendProviders } from '../engine/provider-cache.ts';
import { Failure } from '../model/errors.ts';
import { sha256 } from '../model/hash.ts';
import { type Context, timed } from './context.ts';
import { syncWorkdir } from './workdir.ts';

// Upstream's names: they set the order in which the engine reads these files among the module's own.
const variablesFile = 'generated.auto.tfvars.json';
const backendFile = 'backend_override.tf';
export const generatedFiles = [variablesFile, backendFile];
export const lockFile = '.terraform.lock.hcl';

const readText = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : undefined);

export class SourceGone extends Failure {
  constructor() {
    super('ArtifactFailed', 'The stored source files for this job are gone.');
  }
}

export const unsavedState = ({ session }: Context) => join(session.cwd, 'errored.tfstate');

export interface Prepared {
  /** The lock file as the source has it. */
  committedLock?: string;
}

export async function writeFiles(context: Context): Promise<Prepared> {
  const { job, host, session } = context;
  const { dir, backend, workspace, variables } = job.inputs;
  mkdirSync(host.privateDir, { recursive: true, mode: 0o700 });
  removeGenerated(context);
  const source = await host.source(job.inputs.tree);
  if (!source) throw new SourceGone();
  const tree = new Map(source.tree);

  if (backend.kind !== 'module') {
    // The engine would offer to copy this file over the backend's state.
    const stray = posix.join(dir, localStatePath('', workspace));
    const ours = localStatePath(host.stateDir, workspace);
    if (tree.delete(stray) && backend.kind === 'local' && !existsSync(ours)) {
      mkdirSync(join(ours, '..'), { recursive: true });
      const advice = `Copy it to ${ours} to go on from it, or take it out of the source to start empty.`;
      throw new Failure('TFExecInitFailed', `The source holds a state file, ${stray}. ${advice}`);
    }
  }
  syncWorkdir(context.workdir, tree, source.read);

  const unsaved = unsavedState(context);
  if (existsSync(unsaved)) {
    const advice = `Run "${job.inputs.engine.name} state push errored.tfstate" in that folder, then remove the file.`;
    throw new Failure('TFExecApplyFailed', `An apply could not save state, and left it in ${unsaved}. ${advice}`);
  }
  if (backend.kind === 'local') mkdirSync(host.stateDir, { recursive: true });
  const override = backendOverride(backend, {
    namespace: job.object.namespace,
    stateDir: host.stateDir,
    kubeconfig: host.kubeconfig,
  });
  for (const [name, content] of [
    [backendFile, override],
    [variablesFile, variables],
  ] as const) {
    if (content === undefined) continue;
    // The source may have a symlink by this name.
    rmSync(join(session.cwd, name), { force: true });
    writeFileSync(join(session.cwd, name), content, { mode: 0o600 });
  }
  const lock = tree.get(posix.join(dir, lockFile));
  return { committedLock: lock?.kind === 'file' ? source.read(lock.hash).toString() : undefined };
}

function removeGenerated({ session }: Context): void {
  if (!existsSync(session.cwd)) return;
  for (const name of generatedFiles) rmSync(join(session.cwd, name), { force: true, recursive: true });
}

/** Removes the files that hold secrets. The backend file stays, so that the engine can be run by hand there. */
export function cleanUp({ session, planFile }: Context): void {
  for (const file of [join(session.cwd, variablesFile), planFile]) {
    try {
      rmSync(file, { force: true });
    } catch {
      // The job's result matters more, and the next job replaces the file.
    }
  }
}

/**
 * Runs `init` unless its inputs are those of the last one, and returns whether it ran. `lock` is the lock file to
 * start from; `exact` says that the folder must end up with that very one.
 */
export async function initialize(context: Context, options: { lock?: string; exact?: boolean; force?: boolean }) {
  const { job, host, session } = context;
  const { engine, initKey, workspace, env } = job.inputs;
  const dataDir = join(session.cwd, '.terraform');
  const [stampFile, lockPath] = [join(dataDir, 'nigari-init'), join(session.cwd, lockFile)];
  const inputs = [engine, initKey, workspace, env, readText(join(session.cwd, backendFile)), host.providersDir];
  const stampFor = (lock?: string) => sha256(JSON.stringify([inputs, lock]));

  const lockInPlace = readText(lockPath);
  const sameLock = !options.exact || lockInPlace === options.lock;
  if (!options.force && sameLock && readText(stampFile) === stampFor(lockInPlace)) return false;

  await timed(context, 'init', async () => {
    // Links into the provider cache go too: `init` would write through them.
    for (const name of ['nigari-init', 'environment', 'providers']) {
      rmSync(join(dataDir, name), { force: true, recursive: true });
    }
    if (options.lock !== undefined) writeFileSync(lockPath, options.lock);
    else if (readText(join(dataDir, 'nigari-lock-for')) !== initKey) rmSync(lockPath, { force: true });

    const cache = { sharedDir: host.providersDir, privateDir: join(host.privateDir, 'providers') };
    const cacheEnv = lendProviders(cache, readText(lockPath));
    await init({ ...session, env: { ...session.env, ...cacheEnv } }, workspace, context.log);
    await keepProviders(cache, join(dataDir, 'providers'));
    mkdirSync(dataDir, { recursive: true });
    // Providers that nobody pinned stay at their versions until the module's requirements change.
    writeFileSync(join(dataDir, 'nigari-lock-for'), initKey);
    writeFileSync(stampFile, stampFor(readText(lockPath)));
  });
  return true;
}

export const currentLock = ({ session }: Context) => readText(join(session.cwd, lockFile));
