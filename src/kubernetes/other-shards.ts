// A shard caches little of what is stored for the objects of other shards. When it comes to need the records of one,
// because the object has moved here or has been deleted, it reads them in full.

import { keyOf, nameFromKey, type ObjectName } from '../model/objects.ts';
import { labels, labelValue } from './api/names.ts';

interface Membership {
  /** Whether the object exists, and is not this shard's. */
  isElsewhere(name: ObjectName): boolean;
  synced: Promise<unknown>;
}

type Reload = (namespace: string, labelSelector: string) => Promise<void>;

export function createOtherShards(isSharded: boolean) {
  let isElsewhere: Membership['isElsewhere'] = () => false;
  let markKnown = () => {};
  const known = new Promise<void>((resolve) => {
    markKnown = resolve;
  });
  if (!isSharded) markKnown();
  const reloads: Reload[] = [];
  /** The objects of which something has been left out of a cache. */
  const shortened = new Set<string>();
  /** Those of them that are no longer elsewhere. */
  const due = new Set<string>();
  /** A reconcile may still be at work on an object that has moved away, so what it has loaded stays whole. */
  const loaded = new Set<string>();
  const reading = new Map<string, Promise<unknown>>();

  async function complete(name: ObjectName): Promise<void> {
    const key = keyOf(name);
    while (reading.has(key)) await reading.get(key)?.catch(() => {});
    if (!shortened.delete(key)) return void due.delete(key);
    const selector = `${labels.terraform}=${labelValue(name.name)}`;
    const read = Promise.all(reloads.map((reload) => reload(name.namespace, selector)));
    reading.set(key, read);
    try {
      await read;
      due.delete(key);
    } catch (error) {
      shortened.add(key);
      throw error;
    } finally {
      reading.delete(key);
    }
  }

  return {
    /** Resolves once it is known which objects are elsewhere. The caches of records wait for that. */
    known,
    follow(membership: Membership): void {
      isElsewhere = membership.isElsewhere;
      void membership.synced.then(markKnown);
    },
    addCache: (reload: Reload) => void reloads.push(reload),

    /** Whether a cache should leave out most of something that is stored for this object. */
    shortens(owner: ObjectName | undefined): boolean {
      if (!owner || !isElsewhere(owner) || loaded.has(keyOf(owner))) return false;
      shortened.add(keyOf(owner));
      return true;
    },
    isWhole: (name: ObjectName) => !shortened.has(keyOf(name)) && !reading.has(keyOf(name)),

    /** The object has been deleted. */
    noteGone(name: ObjectName): void {
      loaded.delete(keyOf(name));
      if (shortened.has(keyOf(name))) due.add(keyOf(name));
    },
    /** Reads the records that deleted objects have left, in one namespace or in all. */
    async completeGone(namespace?: string): Promise<void> {
      for (const name of [...due].map(nameFromKey))
        if (!namespace || name.namespace === namespace) await complete(name);
    },
    /** From when this resolves, the caches have all of the object's records. */
    async load(name: ObjectName): Promise<void> {
      if (!isSharded) return;
      loaded.add(keyOf(name));
      await complete(name);
    },
  };
}
