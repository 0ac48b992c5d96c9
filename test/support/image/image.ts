import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { inspect, promisify } from 'node:util';
import manifest from '../../../package.json' with { type: 'json' };
import { debianTool, repoRoot, toolBin, toolsDir } from '../tools.ts';
import { type Buildah, buildCaFile, makeBaseImages } from './bases.ts';

export const imageName = `nigari:${manifest.version}`;

export interface Image {
  /** The unpacked file system. */
  root: string;
  config: { User: string; Env: string[]; Entrypoint: string[]; Cmd?: string[]; WorkingDir: string };
}

const run = promisify(execFile);
let built: Promise<Image> | undefined;

/** Builds the Dockerfile, unless the tools folder has the result. The node puts the current dist/ over the image's. */
export function builtImage(): Promise<Image> {
  built ??= loadImage();
  return built;
}

const imageDir = () => join(toolsDir, 'image', recipeHash());

/** Starts the build for the processes that this one starts, which then wait for it. */
export function buildImageMeanwhile(): void {
  const failure = join(tmpdir(), `nigari-image-${randomUUID()}`);
  builtImage().catch((error: unknown) => writeFileSync(failure, inspect(error)));
  process.env.NIGARI_IMAGE_FAILURE = failure;
}

async function loadImage(): Promise<Image> {
  const [dir, failure] = [imageDir(), process.env.NIGARI_IMAGE_FAILURE];
  if (!failure && !existsSync(dir)) await build(dir);
  while (failure && !existsSync(dir)) {
    if (existsSync(failure)) throw new Error(`The image could not be built: ${readFileSync(failure, 'utf8')}`);
    await setTimeout(200);
  }
  return { root: join(dir, 'root'), config: JSON.parse(readFileSync(join(dir, 'config.json'), 'utf8')) };
}

function recipeHash() {
  const hash = createHash('sha256').update(JSON.stringify(manifest.dependencies));
  for (const file of ['Dockerfile', '.dockerignore', 'test/support/image/bases.ts']) {
    hash.update(readFileSync(join(repoRoot, file)));
  }
  return hash.digest('hex').slice(0, 16);
}

async function build(dir: string) {
  console.error(`Building the image into ${dir}`);
  mkdirSync(join(toolsDir, 'image'), { recursive: true });
  const scratch = mkdtempSync(`${dir}-`);
  const buildah = isolatedBuildah(scratch);
  try {
    const bases = Object.entries(await makeBaseImages(buildah)).map(([name, image]) => `--build-arg=${name}=${image}`);
    const trust = `--volume=${process.env.SSL_CERT_FILE ?? '/etc/ssl/certs/ca-certificates.crt'}:${buildCaFile}:ro`;
    const output = `--output=type=tar,dest=${join(scratch, 'root.tar')}`;
    // By default buildah raises these limits, which not every host allows.
    const limits = ['--ulimit=nofile=4096:4096', '--ulimit=nproc=4096:4096'];
    await buildah('build', '--pull=never', '--tag=localhost/nigari', ...limits, ...bases, trust, output, repoRoot);

    const result = join(scratch, 'result');
    mkdirSync(join(result, 'root'), { recursive: true });
    await run('tar', ['--no-same-owner', '-xpf', join(scratch, 'root.tar'), '-C', join(result, 'root')]);
    const { OCIv1 } = JSON.parse(await buildah('inspect', '--type=image', 'localhost/nigari'));
    writeFileSync(join(result, 'config.json'), JSON.stringify(OCIv1.config));
    // Another test process may have finished first.
    if (!existsSync(dir)) renameSync(result, dir);
  } finally {
    // Without root, the layers belong to users that exist only in buildah's user namespace.
    if (process.getuid?.() === 0) await run('rm', ['-rf', scratch]);
    else await buildah('unshare', 'rm', '-rf', scratch);
  }
}

/** A buildah with a store of its own, which knows no registry and accepts no image from one. */
function isolatedBuildah(dir: string): Buildah {
  const write = (name: string, content: string) => {
    writeFileSync(join(dir, name), content);
    return join(dir, name);
  };
  const local = { '': [{ type: 'insecureAcceptAnything' }] };
  const policy = { default: [{ type: 'reject' }], transports: { 'containers-storage': local } };
  const policyFile = write('policy.json', JSON.stringify(policy));
  const env = {
    PATH: `${toolBin('node')}:${process.env.PATH}`,
    HOME: dir,
    TMPDIR: dir,
    BUILDAH_ISOLATION: 'chroot',
    CONTAINERS_REGISTRIES_CONF: write('registries.conf', 'unqualified-search-registries = []\n'),
    // buildah insists on its network helper, even though a chroot shares the host's network.
    CONTAINERS_HELPER_BINARY_DIR: dirname(debianTool('netavark')),
    REGISTRY_AUTH_FILE: write('auth.json', '{}'),
  };
  const store = ['--storage-driver=vfs', `--root=${join(dir, 'store')}`, `--runroot=${join(dir, 'run')}`];
  return async (command = '', ...args) => {
    const trust = ['from', 'commit', 'build'].includes(command) ? [`--signature-policy=${policyFile}`] : [];
    const { stdout } = await run('buildah', [...store, command, ...trust, ...args], { env, maxBuffer: Infinity });
    return stdout.trim();
  };
}
