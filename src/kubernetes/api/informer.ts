// A cache of one kind of object, kept current by a watch.
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { keyOf, nameFromKey, type ObjectName } from '../../model/objects.ts';
import { type Api, ApiError, isStatus, metadataOnly, parserFor, pathOf } from './api.ts';
import { createGroups } from './groups.ts';
import type { Kind, KubeObject } from './kinds.ts';

export interface InformerOptions<T> {
  /** A function, where the served version has to be looked up. Nothing means that the kind is not installed. */
  kind: Kind | (() => Promise<Kind | undefined>);
  namespace?: string;
  labelSelector?: string;
  metadataOnly?: boolean;
  /** Drops what is not needed, before an object is cached. If it gives nothing, only name and version are kept. */
  trim?(object: T): T | undefined;
  /** The first list waits for this. */
  after?: Promise<void>;
  /** The groups in which `group` finds an object. */
  groupsOf?(object: T): (string | undefined)[];
  onChange(now: T | undefined, before: T | undefined): void;
  onError(error: unknown): void;
  signal: AbortSignal;
}

const versionOf = (object: KubeObject | undefined) => BigInt(object?.metadata.resourceVersion ?? 0);

export function startInformer<T extends KubeObject>(api: Api, options: InformerOptions<T>) {
  const { namespace, labelSelector, signal } = options;
  /** A string is the version of an object of which nothing else is kept. That takes a third of the memory. */
  const objects = new Map<string, T | string>();
  const groups = createGroups<T>();
  /** How far the watch has come. What is older and not cached has been deleted. */
  let reached = 0n;
  let markSynced = () => {};
  const synced = new Promise<void>((resolve) => {
    markSynced = resolve;
  });

  function read(key: string): T | undefined {
    const kept = objects.get(key);
    return typeof kept === 'string' ? ({ metadata: { ...nameFromKey(key), resourceVersion: kept } } as T) : kept;
  }

  function set(key: string, kept: T | string | undefined): void {
    const before = read(key);
    if (before) for (const name of options.groupsOf?.(before) ?? []) if (name) groups.remove(name, before);
    if (kept) objects.set(key, kept);
    else objects.delete(key);
    const object = read(key);
    if (object) for (const name of options.groupsOf?.(object) ?? []) if (name) groups.add(name, object);
    if (object || before) options.onChange(object, before);
  }

  function trimmed(object: T): T | string | undefined {
    const lean = { ...object, metadata: { ...object.metadata, managedFields: undefined } };
    return options.trim ? (options.trim(lean) ?? object.metadata.resourceVersion) : lean;
  }

  function take(object: T): void {
    const key = keyOf(object.metadata);
    if (versionOf(object) > versionOf(read(key))) set(key, trimmed(object));
  }

  async function list(kind: Kind): Promise<string> {
    const unseen = new Set(objects.keys());
    let version = '';
    const accept = options.metadataOnly ? metadataOnly(true) : undefined;
    for await (const page of api.pages<T>(kind, namespace, { query: { labelSelector }, accept, signal })) {
      version = page.metadata.resourceVersion;
      for (const object of page.items ?? []) {
        unseen.delete(keyOf(object.metadata));
        take(object);
      }
    }
    reached = BigInt(version);
    for (const key of unseen) if (versionOf(read(key)) <= reached) set(key, undefined);
    return version;
  }

  async function watch(kind: Kind): Promise<void> {
    const path = pathOf(kind, { namespace });
    const query = {
      labelSelector,
      watch: 'true',
      allowWatchBookmarks: 'true',
      timeoutSeconds: '300',
      resourceVersion: String(reached),
    };
    const accept = options.metadataOnly ? metadataOnly(false) : undefined;
    // Bookmarks come about once a minute, so a longer silence is a connection that died unannounced.
    const response = await api.open('GET', path, { query, accept, signal, timeoutMs: 150_000 });
    const lines = createInterface({ input: response });
    response.on('close', () => lines.close());
    for await (const line of lines) {
      const { type, object } = parserFor(path)(line) as { type: string; object: T & { code: number; message: string } };
      if (type === 'ERROR') throw new ApiError(object.code, object.message);
      reached = versionOf(object);
      if (type === 'ADDED' || type === 'MODIFIED') take(object);
      else if (type === 'DELETED' && reached >= versionOf(read(keyOf(object.metadata))))
        set(keyOf(object.metadata), undefined);
    }
  }

  async function run(): Promise<void> {
    await options.after;
    let kind: Kind | undefined;
    for (let failures = 0; !signal.aborted; ) {
      try {
        if (!kind) {
          const served = typeof options.kind === 'function' ? await options.kind() : options.kind;
          if (served) await list(served);
          else for (const key of [...objects.keys()]) set(key, undefined);
          kind = served;
          markSynced();
        }
        if (kind) await watch(kind);
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        // Only a broken connection leaves the watch's position usable.
        if (error instanceof ApiError && error.status !== 0) kind = undefined;
        if (!isStatus(error, 410)) options.onError(error);
        failures += 1;
      }
      const waitMs = kind || failures ? Math.min(50 * 2 ** failures, 3000) : 5000;
      await setTimeout(waitMs, undefined, { signal }).catch(() => {});
    }
  }
  void run();

  return {
    synced,
    get: (name: ObjectName): T | undefined => read(keyOf(name)),
    /** Without those of which only the version is kept. */
    all: (): T[] => [...objects.values()].filter((kept) => typeof kept !== 'string'),
    group: groups.members,
    /** Caches what a call has just returned, so that the next decision does not wait for the watch. */
    put(object: T): void {
      if (versionOf(object) > reached) take(object);
    },
    /** Reads some objects again, of which `trim` now keeps more. */
    async reload(kind: Kind, inNamespace: string, selector: string): Promise<void> {
      const accept = options.metadataOnly ? metadataOnly(true) : undefined;
      for (const object of await api.list<T>(kind, inNamespace, selector, accept)) {
        const key = keyOf(object.metadata);
        // One that is not cached, and that the watch has passed, has been deleted since.
        const least = objects.has(key) ? versionOf(read(key)) : reached + 1n;
        if (versionOf(object) >= least) set(key, trimmed(object));
      }
    },
    /** Drops an object that has just been deleted. */
    forget: (name: ObjectName): void => set(keyOf(name), undefined),
  };
}

export type Informer<T extends KubeObject> = ReturnType<typeof startInformer<T>>;
