import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify, stripVTControlCharacters } from 'node:util';
import { remembering } from '../../support/cache.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import type { Engine, LocateOptions } from './products.ts';

type Identity = Omit<Engine, 'path'>;

/** Both engines are well above this. A smaller file is a wrapper, whose engine can change while it does not. */
const smallestEngineBytes = 32 * 2 ** 20;

const identityOf = remembering<Identity>({ max: 1000 });

/** Tells which engine a binary is, asking each binary only once. */
export async function identifyEngine(path: string, { env, cacheDir }: LocateOptions): Promise<Engine> {
  const real = realpathSync(path);
  const { size, mtimeMs } = statSync(real);
  // Some version managers link every tool to their own large binary, which goes by the name it is called with.
  const key = sha256(JSON.stringify([basename(path), real, size, mtimeMs]));
  const isShim = size < smallestEngineBytes || !/tofu|terraform/i.test(basename(real));
  const identity = await identityOf(key, () =>
    isShim ? probeEngine(path, env) : recallOrProbe(join(cacheDir, 'engine-versions', key), path, env),
  );
  return { ...identity, path };
}

async function recallOrProbe(file: string, path: string, env: NodeJS.ProcessEnv): Promise<Identity> {
  // The closing line end shows that the write was complete.
  const [, name, version] = /^(\w+) (\S+)\n$/.exec(attempt(() => readFileSync(file, 'utf8')) ?? '') ?? [];
  if (version && (name === 'tofu' || name === 'terraform')) return { name, version };
  const identity = await probeEngine(path, env);
  attempt(() => {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, `${identity.name} ${identity.version}\n`);
  });
  return identity;
}

export async function probeEngine(path: string, env: NodeJS.ProcessEnv): Promise<Identity> {
  const neutral = Object.entries(env).filter(([name]) => !/^TF_(CLI_ARGS|LOG|DATA_DIR)/.test(name));
  const options = { cwd: '/', env: { ...Object.fromEntries(neutral), CHECKPOINT_DISABLE: '1' }, timeout: 120_000 };
  const fix = 'Choose a working OpenTofu, or Terraform 0.13 or later.';
  const { stdout } = await promisify(execFile)(path, ['version', '-json'], options).catch((error: unknown) => {
    throw new UserError(`Cannot run ${path}: ${stripVTControlCharacters(messageOf(error)).trim()}\n${fix}`);
  });
  const identity = parseVersionOutput(stdout);
  if (identity) return identity;
  throw new UserError(`${path} did not answer "version -json" with a version. ${fix}`);
}

/** Reads the output of `version -json`, which warnings may surround. */
export function parseVersionOutput(output: string): Identity | undefined {
  const version = /"terraform_version":\s*"(\d+\.\d+\.\d+[\w.+-]*)"/.exec(output)?.[1];
  if (!version) return undefined;
  // OpenTofu kept the key above, but has no update check. A file's name proves nothing: one is often linked as the other.
  return { name: output.includes('"terraform_outdated":') ? 'terraform' : 'tofu', version };
}

/** The record on disk only saves time, so a cache that cannot be read or written is no fault. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
