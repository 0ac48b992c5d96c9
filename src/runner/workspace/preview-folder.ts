// Paths end up in plans, so a preview must run at the object's own working path. The object's folder is put aside
// meanwhile: a pull request's code never touches the files that a real plan or apply uses.

import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { enginePathOf } from '../../engine/cli/init/data-folder.ts';
import type { RunnerHost } from '../host.ts';
import { workdirOf, writtenSince } from './workdir.ts';

const placesOf = ({ privateDir }: RunnerHost) => ({
  parked: join(privateDir, 'parked'),
  previewDir: join(privateDir, 'preview'),
  stored: join(privateDir, 'preview', 'work'),
});

export const dropPreviewFolder = (host: RunnerHost): void =>
  fs.rmSync(placesOf(host).previewDir, { recursive: true, force: true });

/** Puts the object's own folder back after a preview's runner was killed. */
export function recoverOwnFolder(host: RunnerHost): void {
  const { parked } = placesOf(host);
  if (!fs.existsSync(parked)) return;
  fs.rmSync(host.workDir, { recursive: true, force: true });
  dropPreviewFolder(host);
  fs.renameSync(parked, host.workDir);
}

export async function inPreviewFolder<T>(host: RunnerHost, work: (host: RunnerHost) => Promise<T>): Promise<T> {
  const { parked, previewDir, stored } = placesOf(host);
  const previewHost = { ...host, privateDir: previewDir };
  for (const dir of [stored, host.workDir]) fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  copyWritten(host, { ...previewHost, workDir: stored });
  fs.renameSync(host.workDir, parked);
  try {
    fs.renameSync(stored, host.workDir);
    const result = await work(previewHost);
    fs.renameSync(host.workDir, stored);
    fs.renameSync(parked, host.workDir);
    return result;
  } finally {
    recoverOwnFolder(host);
  }
}

/** A file that the module manages in its folder must be there as it is, or every preview would create it. */
function copyWritten(from: RunnerHost, to: RunnerHost): void {
  const written = (host: RunnerHost) => writtenSince(workdirOf(host), 0).filter((path) => !enginePathOf(path));
  for (const path of written(to)) fs.rmSync(join(to.workDir, path));
  for (const path of written(from)) {
    const target = join(to.workDir, path);
    try {
      fs.mkdirSync(dirname(target), { recursive: true });
      // An earlier pull request may have left a symlink on the way.
      if (fs.realpathSync(dirname(target)) !== join(fs.realpathSync(to.workDir), dirname(path))) continue;
      fs.rmSync(target, { force: true });
      fs.cpSync(join(from.workDir, path), target, { verbatimSymlinks: true });
    } catch {
      // That pull request has a file where this needs a folder, or the other way round.
    }
  }
}
