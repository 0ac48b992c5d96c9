// Files that exist only for the length of a job: variables, mapped Secrets, the CLI's configuration.

import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { shellWord } from '../../support/process.ts';
import type { Context } from '../context.ts';

const listFile = ({ host }: Context) => join(host.privateDir, 'placed.json');

export const placedFiles = (context: Context): string[] =>
  fs.existsSync(listFile(context)) ? fs.readFileSync(listFile(context), 'utf8').split('\0').filter(Boolean) : [];

/** The file is listed before it is written, so that the next job removes it even after a kill. */
export function place(context: Context, file: string, content: string | Buffer): void {
  fs.appendFileSync(listFile(context), `${file}\0`);
  fs.mkdirSync(dirname(file), { recursive: true });
  // The source may have a symlink by this name.
  fs.rmSync(file, { force: true });
  fs.writeFileSync(file, content, { mode: 0o600 });
}

export function removePlaced(context: Context): void {
  for (const file of [...placedFiles(context), listFile(context)]) fs.rmSync(file, { force: true });
}

/** Outside a pod the real home folder is somebody's own, so the engine gets one of the object's. */
export function placeInHome(context: Context, files: { path: string; content: Buffer }[]): void {
  const { host, session } = context;
  if (!files.length) return;
  const home = (host.isPod && session.env.HOME) || join(host.privateDir, 'home');
  for (const { path, content } of files) place(context, join(home, path), content);
  if (host.isPod) return;

  session.env.HOME = home;
  // ssh finds its files through the account, and not through HOME.
  const options = files.flatMap(({ path }) => {
    const file = join(home, path);
    if (path === '.ssh/config') return ['-F', file];
    if (path === '.ssh/known_hosts') return ['-o', `UserKnownHostsFile="${file}"`];
    return /^\.ssh\/id_\w+$/.test(path) ? ['-i', file] : [];
  });
  if (options.length) session.env.GIT_SSH_COMMAND ??= ['ssh', ...options.map(shellWord)].join(' ');
}
