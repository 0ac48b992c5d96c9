// Gives each file of a commit the content that it has in a checkout.

import { statSync } from 'node:fs';
import { UserError } from '../../../support/errors.ts';
import type { ContentStore } from '../../content-store.ts';
import { fluxIgnore } from '../../flux/exclusions.ts';
import { ignoreTexts, isIgnoreFile, sourceIgnore } from '../../ignore.ts';
import { storedPointer } from '../../lfs-pointer.ts';
import { type Entry, emptyFolder, nameNotUtf8, sizeGuard, type Tree } from '../../tree.ts';
import { convert, readAttributes } from './attributes.ts';
import { type Blobs, loadBlobs, openBlobs } from './blobs.ts';
import { downloadLfs, type LfsObject, type WithLfsAccess } from './lfs.ts';
import type { Checkout, Files, GitFile } from './walk.ts';

export interface Contents {
  tree: Tree;
  /** Store hashes by Git object name, to be passed to the next call as `known`. */
  blobs: Record<string, string>;
  /** Whether another try may bring more files. */
  incomplete: boolean;
}

interface TreeInProgress {
  tree: Map<string, Entry>;
  store: ContentStore;
  blobs: Blobs;
  guard: ReturnType<typeof sizeGuard>;
}

const unfetchedSubmodule = 'is a submodule that was not fetched, so it is empty. Set recurseSubmodules on the source.';

/** Puts the files that are not ignored into the store. `known` spares reading what an earlier call has stored. */
export async function storeFiles(
  { files: listed, submodules }: Files,
  included: Tree,
  ignore: string | undefined,
  store: ContentStore,
  known: Record<string, string>,
  withLfsAccess: WithLfsAccess,
): Promise<Contents> {
  const blobs = openBlobs(store, known);
  const files = listed.filter(({ path }) => !included.has(path));
  const ignoreFiles = checkedFiles(
    files.filter((file) => isIgnoreFile(file.path, file)),
    sizeGuard(),
  );
  const texts = ignoreTexts(new Map([...(await loadBlobs(ignoreFiles, blobs)), ...included]), store.read);
  const [ignored, isIncidental] = [sourceIgnore(texts, ignore), fluxIgnore(texts, ignore)];
  const kept = files.filter(({ path }) => !ignored(path));

  const guard = sizeGuard();
  const incidental = new Set(kept.filter(({ path }) => isIncidental(path)).sort((a, b) => a.bytes - b.bytes));
  const essential = kept.filter((file) => !incidental.has(file));
  const tree = await loadBlobs(checkedFiles(essential, guard), blobs);
  const inProgress = { tree, store, blobs, guard };
  // As in Flux, this source's ignore rules apply to included files too.
  for (const [path, entry] of included) {
    if (ignored(entry.kind === 'folder' ? `${path}/` : path)) continue;
    guard(path, store.size(entry.hash));
    tree.set(path, entry);
  }
  await addIncidental(inProgress, [...incidental]);
  for (const path of submodules.filter((path) => !ignored(`${path}/`))) {
    tree.set(path, { ...emptyFolder(store), withheld: unfetchedSubmodule });
  }

  let incomplete = false;
  const attributed = files.filter(({ checkout }) => checkout.hasAttributes);
  for (const checkout of new Set(attributed.map((file) => file.checkout))) {
    const own = kept.filter(
      (file) => file.checkout === checkout && file.kind !== 'symlink' && !tree.get(file.path)?.withheld,
    );
    const attributes = await readAttributes(checkout, own);
    const conversions = own.flatMap((file, index): [GitFile, string][] => {
      const conversion = attributes[index]?.conversion;
      return conversion ? [[file, `${file.object} ${conversion}`]] : [];
    });
    await addConverted(inProgress, checkout, new Map(conversions));
    const inLfs = own.filter((_, index) => attributes[index]?.lfs);
    if (!(await addLfs(inProgress, checkout, inLfs, withLfsAccess))) incomplete = true;
  }
  return { tree, blobs: blobs.used, incomplete };
}

function checkedFiles(files: GitFile[], guard: TreeInProgress['guard']): GitFile[] {
  for (const { path, bytes, exactName } of files) {
    guard(path, bytes);
    if (!exactName) throw nameNotUtf8(path);
  }
  return files;
}

const updateEntry = ({ tree }: TreeInProgress, path: string, fields: Partial<Entry>) => {
  const entry = tree.get(path);
  if (entry) tree.set(path, { ...entry, ...fields });
};

/** Why a file cannot be fetched, if `check` refuses it. */
function withheldReason(check: () => void): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return `was not fetched. ${error.message}`;
    throw error;
  }
}

/** Few modules read these files, so one that exceeds a limit is marked as withheld and does not fail the fetch. */
async function addIncidental({ tree, store, blobs, guard }: TreeInProgress, files: GitFile[]): Promise<void> {
  const fitting = files.filter((file) => {
    const withheld = withheldReason(() => checkedFiles([file], guard));
    if (withheld) tree.set(file.path, { kind: 'file', hash: store.put(Buffer.alloc(0)), withheld });
    return !withheld;
  });
  const entries = await loadBlobs(fitting, blobs);
  for (const { path, bytes } of fitting) {
    const entry = entries.get(path);
    if (entry) tree.set(path, { ...entry, incidental: true, bulk: bytes });
  }
}

/** `keys` holds the name under which each file's result is cached. */
async function addConverted(inProgress: TreeInProgress, checkout: Checkout, keys: Map<GitFile, string>): Promise<void> {
  const { store, blobs } = inProgress;
  const guard = sizeGuard();
  const missing = [...keys].flatMap(([file, key]) => (blobs.find(key) ? [] : [file]));
  if (missing.length) {
    await convert(checkout, missing, (file, written) => {
      guard(file.path, statSync(written).size);
      blobs.note(keys.get(file) ?? '', store.putFile(written));
    });
  }
  for (const [{ path }, key] of keys) updateEntry(inProgress, path, { hash: blobs.find(key) });
}

/** Replaces pointers with their files, and returns whether every download succeeded. */
async function addLfs(inProgress: TreeInProgress, checkout: Checkout, files: GitFile[], withAccess: WithLfsAccess) {
  const { store, blobs, guard } = inProgress;
  const pointers = files.flatMap(({ path, object }): (LfsObject & { path: string })[] => {
    const pointer = storedPointer(store, blobs.find(object) ?? '');
    return pointer ? [{ ...pointer, path, object }] : [];
  });
  const fitting = pointers
    .sort((a, b) => a.bytes - b.bytes)
    .filter(({ path, bytes }) => {
      const withheld = withheldReason(() => guard(path, bytes));
      updateEntry(inProgress, path, { withheld });
      return !withheld;
    });
  // Not looked up in the store by hash: a pointer could then name a file of another tenant's source.
  const keyOf = (oid: string) => `lfs ${oid}`;
  const missing = fitting.filter(({ oid }) => !blobs.find(keyOf(oid)));
  const fault =
    missing.length &&
    (await downloadLfs(checkout, missing, withAccess, (oid, file) => blobs.note(keyOf(oid), store.putFile(file))));
  for (const { path, oid, bytes } of fitting) {
    const hash = blobs.find(keyOf(oid));
    const withheld = `is a Git LFS pointer whose file could not be fetched: ${fault}`;
    updateEntry(inProgress, path, hash ? { hash, bulk: bytes } : { withheld });
  }
  return missing.every(({ oid }) => blobs.find(keyOf(oid)));
}
