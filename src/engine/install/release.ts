import { writeFile } from 'node:fs/promises';
import { unzipSync } from 'fflate';
import { messageOf } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { sendHttp } from '../../support/http/client.ts';
import { isSuccess } from '../../support/http/request.ts';
import { products, type Wanted } from './products.ts';

const architectures: Record<string, string> = { x64: 'amd64', arm64: 'arm64' };

export function releasePlatform(platform: string = process.platform, arch: string = process.arch): string {
  const architecture = architectures[arch];
  if (architecture && ['linux', 'darwin'].includes(platform)) return `${platform}_${architecture}`;
  throw new Error(`Only Linux and macOS on amd64 and arm64 are supported, not ${platform} on ${arch}.`);
}

export const releaseAsset = (name: Wanted['name'], version: string, platform?: string, arch?: string): string =>
  `${name}_${version}_${releasePlatform(platform, arch)}.zip`;

/** Finds a file's hash in the output of `sha256sum`. */
export function checksumOf(sums: string, name: string): string | undefined {
  const lines = [...sums.matchAll(/^([\da-f]{64}) [ *](.+)$/gim)];
  return lines.find((line) => line[2] === name)?.[1]?.toLowerCase();
}

/** Writes the binary of an official release to `file`, once its archive matches the release's checksum. */
export async function installFromRelease(
  { name, version }: Wanted,
  file: string,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const { releases, folder } = products[name];
  const base = `${mirrorOf(name, env) ?? releases}/${folder(version)}`;
  const asset = releaseAsset(name, version);
  const archive = await checkedDownload(base, asset, `${name}_${version}_SHA256SUMS`, env);
  const binary = unzipSync(archive, { filter: (entry) => entry.name === name })[name];
  if (!binary) throw new Error(`${asset} holds no ${name} binary.`);
  await writeFile(file, binary, { mode: 0o755 });
}

/** Downloads a release's file, which has to match its line in the file `sums`. */
export async function checkedDownload(
  base: string,
  asset: string,
  sums: string,
  env: NodeJS.ProcessEnv,
): Promise<Buffer> {
  const expected = checksumOf((await download(`${base}/${sums}`, env)).toString(), asset);
  if (!expected) throw new Error(`${sums} has no checksum for ${asset}.`);
  const content = await download(`${base}/${asset}`, env);
  const actual = sha256(content);
  if (actual !== expected) throw new Error(`The checksum of ${asset} is ${actual}, but ${sums} says ${expected}.`);
  return content;
}

/** The versions that the release index, or a mirror's listing of its folders, names. */
export async function releasedVersions(name: Wanted['name'], env: NodeJS.ProcessEnv): Promise<string[]> {
  const mirror = mirrorOf(name, env);
  const index = (await download(mirror ? `${mirror}/` : products[name].index, env)).toString();
  return [...new Set(index.match(/(?<=["/]v?)\d+\.\d+\.\d+(-[a-z]+\d*)?(?=["/])/g))];
}

const mirrorOf = (name: Wanted['name'], env: NodeJS.ProcessEnv) => mirrorIn(products[name].mirrorVariable, env);

export function mirrorIn(mirrorVariable: string, env: NodeJS.ProcessEnv): string | undefined {
  const mirror = env[mirrorVariable]?.replace(/\/+$/, '');
  if (!mirror || (URL.canParse(mirror) && /^https?:\/\/[^@]*$/i.test(mirror))) return mirror || undefined;
  throw new Error(`${mirrorVariable} must be an http or https URL without credentials.`);
}

async function download(url: string, env: NodeJS.ProcessEnv): Promise<Buffer> {
  try {
    const limits = { timeoutMs: 15 * 60_000, idleTimeoutMs: 60_000, retries: 2 };
    const reply = await sendHttp({ url: new URL(url), env, redirects: 'any-origin', ...limits });
    if (isSuccess(reply)) return reply.body;
    throw new Error(`HTTP ${reply.status}`);
  } catch (error) {
    throw new Error(`Cannot download ${url}: ${messageOf(error)}.`);
  }
}
