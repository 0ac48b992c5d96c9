// The `-f` arguments. A pipe can be read only once, so what it holds is saved as a file.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { namingFolder, UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { yamlLimits } from './yaml.ts';

const isStandardInput = (path: string) => path === '-' || path === '/dev/stdin';

function isPipe(path: string): boolean {
  if (isStandardInput(path) || /^\/(dev|proc\/\w+)\/fd\/\d+$/.test(path)) return true;
  return fs.statSync(path).isFIFO();
}

/** The folder that holds a saved pipe, and nothing for any other file. */
export const pipeFolderOf = (file: string): string | undefined =>
  /\/piped-[0-9a-f]{16}\/[^/]+$/.test(file) ? dirname(file) : undefined;

/** Where a manifest's local paths start: beside it, or for a pipe in the folder where the command ran. */
export function baseDirOf(file: string): string {
  const folder = pipeFolderOf(file);
  return folder && fs.existsSync(join(folder, 'base')) ? fs.readFileSync(join(folder, 'base'), 'utf8') : dirname(file);
}

function requirePaths(given: string[]): void {
  const missing = given.find((path) => !isStandardInput(path) && !fs.existsSync(path));
  if (missing !== undefined) throw new UserError(`${missing}: no such file or folder.`);
}

/** The arguments as absolute paths. Pipes are saved below `keepIn`, or else only until the process ends. */
async function manifestPaths(given: string[], keepIn?: string): Promise<string[]> {
  requirePaths(given);
  const paths: string[] = [];
  for (const path of new Set(given))
    paths.push(isPipe(path) ? save(path, await readPipe(path), keepIn ?? temporaryFolder()) : resolve(path));
  return paths;
}

const nameOf = (path: string) => (isStandardInput(path) ? 'standard input' : `pipe ${basename(path)}`);

async function readPipe(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of isStandardInput(path) ? process.stdin : fs.createReadStream(path)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > yamlLimits.bytes)
      throw new UserError(`(${nameOf(path)}): is larger than ${yamlLimits.bytes / 2 ** 20} MiB: split it.`);
  }
  // It would otherwise take the place of the last pipe's objects.
  if (!size) throw new UserError(`(${nameOf(path)}): is empty. Has the command that writes to it failed?`);
  return Buffer.concat(chunks);
}

function save(path: string, content: Buffer, parent: string): string {
  const folder = join(parent, `piped-${sha256(JSON.stringify([process.cwd(), path, sha256(content)])).slice(0, 16)}`);
  const file = join(folder, `(${nameOf(path)})`);
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    // A running `up` may be reading the same content there, and must not see it half-written.
    for (const [target, data] of [
      [join(folder, 'base'), process.cwd()],
      [file, content],
    ] as const) {
      fs.writeFileSync(`${target}.${process.pid}`, data, { mode: 0o600 });
      fs.renameSync(`${target}.${process.pid}`, target);
    }
  } catch (error) {
    throw namingFolder(error, parent);
  }
  return file;
}

function temporaryFolder(): string {
  const folder = fs.mkdtempSync(join(tmpdir(), 'nigari-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

// `-k DIR` and `DIR` each stand for a file in that folder which is made when it is read. These names are stored.
const kustomized = '(kustomize build)';
const discovered = /\/\(folders for ([a-z0-9-]+)\)$/;

const isKustomized = (path: string): boolean => basename(path) === kustomized;

/** The namespace of the objects, for the path that stands for a `DIR`. */
export const discoveredFor = (path: string): string | undefined => discovered.exec(path)?.[1];

export const isMadeUp = (path: string): boolean => isKustomized(path) || discoveredFor(path) !== undefined;

/** Whether a tool has written it from other files. */
export const isRendered = (file: string): boolean => isKustomized(file) || pipeFolderOf(file) !== undefined;

/** What a command was given to work on. */
export interface GivenPaths {
  file?: string[];
  kustomize?: string[];
  dirs?: string[];
  namespace?: string;
}

export const describeGiven = ({ file = [], kustomize = [], dirs = [] }: GivenPaths): string =>
  [...dirs, ...file, ...kustomize].join(', ');

export function requireGiven({ file = [], kustomize = [], dirs = [] }: GivenPaths): void {
  requirePaths([...file, ...kustomize, ...dirs]);
  const isFile = (path: string) => !fs.statSync(path).isDirectory();
  const [notFolder, notKustomization] = [dirs.find(isFile), kustomize.find(isFile)];
  if (notFolder) throw new UserError(`${notFolder} is not a folder. Give a manifest with -f.`);
  if (notKustomization) throw new UserError(`-k ${notKustomization}: give the folder that holds the kustomization.`);
}

export async function givenPaths(given: GivenPaths, keepIn?: string): Promise<string[]> {
  const { file = [], kustomize = [], dirs = [], namespace = 'default' } = given;
  requireGiven(given);
  return [
    ...(await manifestPaths(file, keepIn)),
    ...kustomize.map((dir) => join(resolve(dir), kustomized)),
    ...dirs.map((dir) => join(resolve(dir), `(folders for ${namespace})`)),
  ];
}
