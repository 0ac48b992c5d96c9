// Copies Git's blobs into the content store.
import { UserError } from '../../../support/errors.ts';
import type { ContentStore } from '../../content-store.ts';
import type { Entry } from '../../tree.ts';
import type { Repo } from '../download.ts';
import type { GitFile } from './walk.ts';

/** How much content is held in memory at once. A larger file goes straight into the store. */
const batchBytes = 16 * 2 ** 20;

/** Store hashes by a key such as a Git object's name. `known` are those of the last fetch, and `used` those of this one. */
export function openBlobs(store: ContentStore, known: Record<string, string>) {
  const used: Record<string, string> = {};
  return {
    used,
    find(key: string): string | undefined {
      const hash = known[key];
      if (!used[key] && hash && store.has(hash)) used[key] = hash;
      return used[key];
    },
    store,
    note(key: string, hash: string): void {
      used[key] = hash;
    },
  };
}

export type Blobs = ReturnType<typeof openBlobs>;

export async function loadBlobs(files: GitFile[], blobs: Blobs): Promise<Map<string, Entry>> {
  const missing = new Map(files.filter(({ object }) => !blobs.find(object)).map((file) => [file.object, file]));
  for (const batch of batches(missing.values())) {
    for (const [object, hash] of await storeBatch(batch, blobs.store)) blobs.note(object, hash);
  }
  return new Map(
    files.map(({ path, kind, object }) => {
      const hash = blobs.find(object);
      if (!hash) throw new UserError(`The repository lacks the content of ${path}. Check it with git fsck.`);
      return [path, { kind, hash }];
    }),
  );
}

interface Batch {
  repo: Repo;
  objects: string[];
  bytes: number;
}

function batches(files: Iterable<GitFile>): Batch[] {
  const all: Batch[] = [];
  for (const { checkout, object, bytes } of files) {
    const { repo } = checkout;
    const last = all.at(-1);
    if (last?.repo === repo && last.bytes + bytes <= batchBytes) {
      last.objects.push(object);
      last.bytes += bytes;
    } else {
      all.push({ repo, objects: [object], bytes });
    }
  }
  return all;
}

async function storeBatch({ repo, objects, bytes }: Batch, store: ContentStore): Promise<[string, string][]> {
  const [first = ''] = objects;
  if (bytes > batchBytes) {
    const { add, finish } = store.begin();
    await repo.git(['cat-file', 'blob', first], { repo: repo.dir, maxBytes: bytes, onOutput: add });
    return [[first, finish()]];
  }
  const options = { repo: repo.dir, input: `${objects.join('\n')}\n`, maxBytes: bytes + 80 * objects.length };
  const read = parseBlobs(await repo.git(['cat-file', '--batch', '--buffer'], options));
  return [...read].map(([object, content]) => [object, store.put(content)]);
}

/** Reads the output of `cat-file --batch`. Objects that are missing or are not blobs are left out. */
export function parseBlobs(output: Buffer): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  let start = 0;
  for (let end = output.indexOf('\n'); end !== -1; end = output.indexOf('\n', start)) {
    const [, object = '', type, size] = /^(\w+) (\w+) (\d+)$/.exec(output.toString('latin1', start, end)) ?? [];
    start = end + 1;
    if (size === undefined) continue;
    if (type === 'blob') blobs.set(object, output.subarray(start, start + Number(size)));
    start += Number(size) + 1;
  }
  return blobs;
}
