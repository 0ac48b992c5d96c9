import type { Snapshot } from '../../src/source/snapshot.ts';
import { type Entry, type SourceView, viewOf } from '../../src/source/tree.ts';

export const link = (target: string) => ({ target });

/** A source in memory, for tests. */
export function sourceOf(files: Record<string, string | { target: string }>): SourceView {
  const entries = Object.entries(files).map(([path, content]): [string, Entry] => [
    path,
    typeof content === 'string' ? { kind: 'file', hash: content } : { kind: 'symlink', hash: content.target },
  ]);
  return viewOf(new Map(entries), (content) => Buffer.from(content));
}

/** With `origin`, it stands for a local folder. */
export const snapshotOf = (files: Parameters<typeof sourceOf>[0], origin?: string): Snapshot => ({
  view: sourceOf(files),
  origin,
  capture: () => new Map(),
});
