import { bucketIn } from '../location.ts';
import { folderStore } from './folder.ts';
import type { Store } from './store.ts';

/** `create` makes a folder that does not exist. A bucket has to exist. */
export async function openStore(location: string, { create = false } = {}): Promise<Store> {
  const inBucket = bucketIn(location);
  return inBucket ? (await import('./s3.ts')).s3Store(inBucket) : folderStore(location, create);
}
