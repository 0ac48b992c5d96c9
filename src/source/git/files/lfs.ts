// Downloads the files of Git LFS pointers with git-lfs.

import { existsSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UserError } from '../../../support/errors.ts';
import { hashOfFile } from '../../../support/large/bytes.ts';
import type { Pointer } from '../../lfs-pointer.ts';
import { GitFailure } from '../failure.ts';
import type { Git } from '../run.ts';
import { parseRemote, type Remote } from '../url.ts';
import type { Checkout } from './walk.ts';

/** Runs `work` with access to a remote, with a deadline that leaves the rest of the fetch time to finish. */
export type WithLfsAccess = (remote: Remote, work: (git: Git) => Promise<void>) => Promise<void>;

/** A pointer, with the name of the blob that holds it. */
export type LfsObject = Pointer & { object: string };

/** Calls `take` with each file that arrived. Returns why the others did not. */
export async function downloadLfs(
  checkout: Checkout,
  wanted: LfsObject[],
  withAccess: WithLfsAccess,
  take: (oid: string, file: string) => void,
): Promise<string> {
  const { remote, dir } = checkout.repo;
  let objects: string | undefined;
  let fault = 'the server sent other content. Push it again with: git lfs push --all.';
  try {
    const server = await configuredServer(checkout);
    await withAccess(server ?? remote, async (git) => {
      const settings = [
        `remote.origin.url=${remote.url}`,
        ...(server ? [`lfs.url=${server.url}`] : []),
        ...['lfs.fetchinclude=', 'lfs.fetchexclude=', 'lfs.fetchrecentalways=false', 'lfs.transfer.maxretries=2'],
      ].flatMap((setting) => ['-c', setting]);
      const lfs = async (...args: string[]) => (await git([...settings, 'lfs', ...args], { repo: dir })).toString();
      // The machine's configuration may name a folder of its own.
      objects = resolve(/^LocalMediaDir=(.*)$/m.exec(await lfs('env'))?.[1] ?? dir);
      await lfs('fetch', 'origin', await commitOf(git, dir, wanted));
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    fault = faultOf(error);
  }
  for (const { oid, bytes } of wanted) {
    const file = objects && join(objects, oid.slice(0, 2), oid.slice(2, 4), oid);
    const hasArrived = file && existsSync(file) && statSync(file).size === bytes;
    if (hasArrived && hashOfFile(file) === oid) take(oid, file);
  }
  rmSync(join(dir, 'lfs'), { recursive: true, force: true });
  return fault;
}

/** git-lfs fetches by commit. One that holds only these pointers leaves out ignored files and those already stored. */
async function commitOf(git: Git, repo: string, wanted: LfsObject[]): Promise<string> {
  const run = async (args: string[], input: string) => (await git(args, { repo, input })).toString().trim();
  const entries = new Map(wanted.map(({ oid, object }) => [oid, `100644 blob ${object}\t${oid}\n`]));
  const tree = await run(['mktree'], [...entries.values()].join(''));
  const who = 'nigari <> 0 +0000';
  const commit = `tree ${tree}\nauthor ${who}\ncommitter ${who}\n\nLFS files\n`;
  return run(['hash-object', '-t', 'commit', '-w', '--stdin'], commit);
}

/** The server that `.lfsconfig` names. It is read here, so that it is checked and gets only credentials meant for it. */
async function configuredServer({ repo, lfsConfig }: Checkout): Promise<Remote | undefined> {
  if (!lfsConfig) return undefined;
  const listed = await repo.git(['config', '--no-includes', '-z', '--list', '--blob', lfsConfig], { repo: repo.dir });
  const records = listed.toString().split('\0');
  const url = ['lfs.url\n', 'remote.origin.lfsurl\n']
    .map((key) => records.findLast((record) => record.startsWith(key))?.slice(key.length))
    .find(Boolean);
  const server = url === undefined ? undefined : parseRemote(url);
  if (server?.transport === 'file' && repo.remote.transport !== 'file') {
    throw new UserError('.lfsconfig names a local folder, which only a local repository may. Give it an https URL.');
  }
  return server;
}

function faultOf(error: UserError): string {
  if (!(error instanceof GitFailure)) return error.message;
  if (/'lfs' is not a git command/.test(error.detail)) return 'git-lfs is not on the PATH. Install Git LFS.';
  // The query of a download link may be a signature.
  const detail = error.detail.replace(/\?\S+/g, '').replace(/Fetching reference \w+; /, '');
  return `${detail}. Check that it was pushed (git lfs push --all), and that the source's credentials may read it.`;
}
