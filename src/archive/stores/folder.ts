import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode, UserError } from '../../support/errors.ts';
import type { Store } from './store.ts';

/** The home drops its copy once this returns, so the content has to be on the disk by then. */
async function writeDurably(file: string, content: Buffer): Promise<void> {
  const draft = join(dirname(file), `.draft-${randomBytes(6).toString('hex')}`);
  await mkdir(dirname(file), { recursive: true });
  try {
    const handle = await open(draft, 'wx');
    await handle
      .writeFile(content)
      .then(() => handle.sync())
      .finally(() => handle.close());
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
  const folder = await open(dirname(file));
  // Some network file systems cannot sync a folder.
  await folder.sync().catch(() => {});
  await folder.close();
}

/** A run's folder is three levels down. Whatever else shares the archive's folder is not searched further than that. */
const depth = 4;

export async function folderStore(root: string, create: boolean): Promise<Store> {
  if (create) await mkdir(root, { recursive: true, mode: 0o700 });
  const found = await stat(root).catch((error: unknown) =>
    hasCode(error, 'ENOENT') ? undefined : Promise.reject(error),
  );
  if (!found?.isDirectory()) throw new UserError('There is no such folder.');

  async function list(folder: string): Promise<string[]> {
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch((error: unknown) =>
      hasCode(error, 'ENOENT') ? [] : Promise.reject(error),
    );
    const paths: string[] = [];
    for (const entry of entries) {
      // Only root may read lost+found, which a mounted volume has.
      if (entry.name.startsWith('.') || entry.name === 'lost+found') continue;
      if (!entry.isDirectory()) paths.push(folder + entry.name);
      else if (folder.split('/').length < depth)
        for (const path of await list(`${folder}${entry.name}/`)) paths.push(path);
    }
    return paths;
  }

  return {
    list,
    read: (path) => readFile(join(root, path)),
    write: (path, content) => writeDurably(join(root, path), content),
  };
}
