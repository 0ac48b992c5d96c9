import type { Footprint } from '../model/inputs/module.ts';
import type { ContentStore } from './content-store.ts';
import { type SourceView, type Tree, viewOf } from './tree.ts';

/** The files that a source leaves out. */
export interface Omissions {
  /** They are those of Flux's default exclusions. */
  byDefault: boolean;
  /** Which they are, and how to get them back. */
  message: string;
}

export interface Pinned {
  revision: string;
  digest: string;
  /** The revision of each source that it includes, by name. */
  includedRevisions?: Record<string, string>;
}

/** A source at one moment. */
export interface Snapshot {
  /** Absent for a folder, which has no revisions and can change at any time. */
  pinned?: Pinned;
  /** The root of a folder on this machine. */
  origin?: string;
  view: SourceView;
  omissions?: Omissions;
  /** The files for a runner, kept in the content store. They include at least the footprint. */
  capture(footprint: Footprint): Tree;
  /** For a folder: whether what `view` has listed or read has been edited since. Each edit is reported once. */
  wasEdited?(): boolean;
  /** The same without these files, for a source that changes when state is written. */
  without?(isLeftOut: (path: string) => boolean): Snapshot;
  /** For a source of which `capture` gives only a part: all of it. Changes outside the footprint are not watched. */
  captureAll?(footprint: Footprint): Tree;
}

export type SourceState = { refreshing?: boolean } & (
  | { state: 'ready'; snapshot: Snapshot }
  | { state: 'fetching' }
  | { state: 'failed'; message: string }
);

export function storedSnapshot(store: ContentStore, pinned: Pinned): Snapshot {
  const tree = store.readTree(pinned.digest);
  return { pinned, view: viewOf(tree, store.read), capture: () => tree };
}
