// Reads the code in a preview's folder, and changes it for the length of one command.

import * as fs from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { installedModules } from '../../engine/cli/init/data-folder.ts';
import type { EngineName } from '../../model/inputs/engine.ts';
import { Deferred } from '../../model/inputs/planned.ts';
import { type CodeFile, loadedBy } from '../../module/rewrite/files.ts';
import { readIfPresent } from '../../support/files/read-file.ts';
import { realPath } from '../../support/files/real-path.ts';

/** The generated files that need not be among the module's own. Cloud runs upload this part of `.terraform`. */
export const generatedDir = '.terraform/modules/_nigari';

/** `dir` and the files' paths are relative to the root module. */
export function readCode(root: string, dir: string, engine: EngineName): CodeFile[] {
  const folder = resolve(root, dir);
  const isFile = (name: string) => fs.statSync(join(folder, name), { throwIfNoEntry: false })?.isFile();
  return loadedBy(engine, fs.existsSync(folder) ? fs.readdirSync(folder) : [])
    .filter(isFile)
    .map((name) => ({ path: join(dir, name), text: fs.readFileSync(join(folder, name), 'utf8') }));
}

/**
 * Does the work while the files have this text. Of two with one path, the later counts. A kill needs no record of them,
 * since the next job then drops the whole of the preview's folder.
 */
export async function withFiles<T>(
  { workDir, root }: { workDir: string; root: string },
  files: CodeFile[],
  work: () => Promise<T>,
): Promise<T> {
  const undo: (() => void)[] = [];
  try {
    for (const [file, text] of changesIn(root, files)) {
      const path = relative(root, file);
      if (relative(fs.realpathSync(workDir), realPath(dirname(file))).split(sep)[0] === '..')
        throw new Deferred(`Planned values cannot be put into ${path}, which is outside the source.`);
      undo.unshift(restorerOf(file));
      fs.mkdirSync(dirname(file), { recursive: true });
      // It may be a link to a file that other modules use too.
      fs.rmSync(file, { force: true });
      fs.writeFileSync(file, text, { mode: 0o600 });
    }
    return await work();
  } finally {
    for (const restore of undo) restore();
    if (undo.length) fs.rmSync(join(root, generatedDir), { recursive: true, force: true });
  }
}

/** By absolute path. Another module's link to a file that changes becomes a copy, so that it keeps its text. */
function changesIn(root: string, files: CodeFile[]): Map<string, string> {
  const wanted = new Map(files.map(({ path, text }) => [resolve(root, path), text]));
  const changes = new Map([...wanted].filter(([file, text]) => readIfPresent(file) !== text));
  const changing = new Set([...changes.keys()].map(realPath));
  const links = ['.', ...installedModules(root).map(({ Dir }) => Dir)].flatMap((dir) => linksIn(resolve(root, dir)));
  const copies = links.filter((link) => changing.has(realPath(link)));
  return new Map([...copies.map((link): [string, string] => [link, readIfPresent(link) ?? '']), ...changes]);
}

const linksIn = (folder: string): string[] =>
  (fs.existsSync(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [])
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => join(folder, name));

function restorerOf(file: string): () => void {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  const content = stat && (stat.isSymbolicLink() ? fs.readlinkSync(file, 'buffer') : fs.readFileSync(file));
  return () => {
    fs.rmSync(file, { force: true });
    if (!stat || !content) return;
    if (stat.isSymbolicLink()) return fs.symlinkSync(content, file);
    fs.writeFileSync(file, content, { mode: stat.mode });
    fs.chmodSync(file, stat.mode);
  };
}
