import { type FSWatcher, statSync, watch } from 'node:fs';

/** Long enough for an editor to finish one save. */
const quietMs = 25;
const longestWaitMs = 500;

/**
 * Watches folders, each without its subfolders, on behalf of named listeners. Folders are watched rather than files
 * because editors and Git replace a file instead of writing to it.
 */
export function createWatcher() {
  const folders = new Map<string, { watcher: FSWatcher; inode: bigint; listeners: Map<string, () => void> }>();
  const due = new Map<string, () => void>();
  let timer: NodeJS.Timeout | undefined;
  let firstAt = 0;
  let closed = false;

  function changed(listeners: Map<string, () => void>): void {
    if (!due.size) firstAt = Date.now();
    for (const [name, listener] of listeners) due.set(name, listener);
    if (timer && Date.now() - firstAt > longestWaitMs) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      const calls = [...due.values()];
      due.clear();
      timer = undefined;
      for (const call of calls) call();
    }, quietMs);
  }

  function add(dir: string, name: string, listener: () => void): void {
    if (closed) return;
    const known = folders.get(dir);
    const listeners = (known?.listeners ?? new Map<string, () => void>()).set(name, listener);
    try {
      // A folder that was deleted and made again needs a new watch, and may well have the same inode number.
      const { ino, birthtimeNs } = statSync(dir, { bigint: true });
      const inode = ino ^ birthtimeNs;
      if (known?.inode === inode) return;
      known?.watcher.close();
      const watcher = watch(dir, () => changed(listeners)).on('error', () => folders.delete(dir));
      folders.set(dir, { watcher, inode, listeners });
    } catch {
      // The folder is gone, or the system has no more watches. Intervals still find the change.
      known?.watcher.close();
      folders.delete(dir);
    }
  }

  function close(): void {
    closed = true;
    clearTimeout(timer);
    for (const { watcher } of folders.values()) watcher.close();
  }

  return { add, close };
}

export type Watcher = ReturnType<typeof createWatcher>;
