// Substitutes for the Dockerfile's base images, so that building it needs no image registry.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { debianTool, toolBin, toolsDir } from '../tools.ts';

export type Buildah = (...args: string[]) => Promise<string>;

/** Where a build finds the host's CA bundle, with which it reaches the package registries as the host does. */
export const buildCaFile = '/run/host-ca.pem';

const systemPath = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** Commits the substitutes, and returns the build arguments that name them. */
export async function makeBaseImages(buildah: Buildah) {
  const debian = await debianArchive();
  const make = async (name: string, prefix: string, trustVariable: string) => {
    const container = await buildah('from', 'scratch');
    await buildah('add', container, debian, '/');
    await buildah('copy', container, prefix, `/opt/${name}`);
    const env = [`PATH=${systemPath}:/opt/${name}/bin`, `${trustVariable}=${buildCaFile}`];
    await buildah('config', ...env.flatMap((entry) => ['--env', entry]), container);
    await buildah('commit', '--rm', container, `localhost/${name}`);
    return `localhost/${name}`;
  };
  return {
    NODE_IMAGE: await make('node', dirname(toolBin('base-node')), 'npm_config_cafile'),
    MICROMAMBA_IMAGE: await make('micromamba', dirname(toolBin('base-micromamba')), 'MAMBA_SSL_VERIFY'),
  };
}

async function debianArchive() {
  const archive = join(toolsDir, 'base-debian', 'bookworm.tar');
  if (existsSync(archive)) return archive;
  mkdirSync(dirname(archive), { recursive: true });
  const partial = `${archive}.${process.pid}.tar`;
  const options = ['--variant=minbase', '--dpkgopt=force-unsafe-io', '--skip=output/dev'];
  await promisify(execFile)(debianTool('mmdebstrap'), [...options, 'bookworm', partial], { maxBuffer: Infinity });
  renameSync(partial, archive);
  return archive;
}
