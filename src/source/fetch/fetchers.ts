// Keeps each source fetched once for all the objects that use it.

import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { SourceDefinition } from '../../model/schema/sources.ts';
import { waitMs } from '../../model/spec.ts';
import { messageOf } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import { timerDelay } from '../../support/time.ts';
import type { ContentStore } from '../content-store.ts';
import { type Pinned, type Snapshot, type SourceState, storedSnapshot } from '../snapshot.ts';
import { fetchSource } from './fetch.ts';
import type { ArtifactDefinition } from './options.ts';
import { decodeSecrets, type SourceSecrets } from './secrets.ts';

type Definition = SourceDefinition | (ArtifactDefinition & { spec: Schedule });

type Schedule = Pick<SourceDefinition['spec'], 'interval' | 'timeout' | 'suspend'>;

/** The outcome of a source's last fetch. */
export interface FetchRecord {
  /** A hash of the fields that choose what is fetched. */
  target: string;
  /** For a source with `verify`: a hash of the keys that were trusted. */
  keys?: string;
  startedAt: number;
  artifact?: Pinned;
  error?: string;
}

export interface FetcherOptions {
  store: ContentStore;
  cacheDir: string;
  /** Whether sources may use this machine's files and credentials. */
  trustHost: boolean;
  /** `poll` fetches again at each source's interval; `never` uses only what was fetched before. */
  fetch: 'poll' | 'once' | 'never';
  records: { get(id: string): FetchRecord | undefined; set(id: string, record: FetchRecord): void };
  onChange(id: string): void;
}

interface TrackedSource {
  definition: Definition;
  secrets?: SourceSecrets<string>;
  included?: string[];
  /** A hash of the three above. */
  settings: string;
  includedRevisions?: Pinned['includedRevisions'];
  /** The requests that have already caused a fetch. */
  tokens: Set<string>;
  /** Objects wait for the first fetch and for one that was asked for, but not for a routine one. */
  awaited: boolean;
  fetching: boolean;
  /** Whether another fetch must follow the one that is running. */
  refetch: boolean;
  /** Whether any object has resolved it since the last change. A source that nobody uses is dropped. */
  used: boolean;
  timer?: NodeJS.Timeout;
  snapshot?: Snapshot;
}

interface ResolveOptions {
  secrets?: SourceSecrets<string>;
  /** The digest of the tree of each source in `spec.include`. */
  included?: string[];
  includedRevisions?: Pinned['includedRevisions'];
  tokens?: string[];
  onRead(id: string): void;
}

/** The ID that waiting objects subscribe to, so that a fetch that finds nothing new wakes only them. */
const endOfFetch = (id: string) => `fetch of ${id}`;

const retryMs = 15_000;
const parallelFetches = 4;

const howToFetch = ['interval', 'timeout', 'suspend', 'secretRef', 'certSecretRef', 'proxySecretRef'];

function selectionHash({ kind, spec }: Definition): string {
  const chosen = Object.entries(spec).filter(([field]) => !howToFetch.includes(field));
  return sha256(canonicalJson([kind, Object.fromEntries(chosen)]));
}

const keysHash = ({ verifySecret }: SourceSecrets<string> = {}) => verifySecret && sha256(canonicalJson(verifySecret));

const unverified =
  'The keys in spec.verify.secretRef have changed while it is suspended. Resume it, so that it is verified again.';

export function createFetchers(options: FetcherOptions) {
  const { store, records } = options;
  const tracked = new Map<string, TrackedSource>();
  const stopping = new AbortController();
  const limit = pLimit(parallelFetches);

  /** A source's current state. A new request token starts a fetch, and the state is `refreshing` until that ends. */
  function resolve(id: string, definition: Definition, request: ResolveOptions): SourceState {
    const { secrets, included, includedRevisions, tokens = [], onRead } = request;
    const settings = sha256(canonicalJson([definition, secrets, included]));
    const blank = { settings: '', tokens: new Set<string>(), awaited: false, fetching: false, refetch: false };
    const source = tracked.get(id) ?? { ...blank, definition, used: true };
    tracked.set(id, source);

    const saved = records.get(id);
    const ofTarget = saved?.target === selectionHash(definition) ? saved : undefined;
    // What other keys have verified is not used, not even until the next fetch ends.
    const record = ofTarget?.keys === keysHash(secrets) ? ofTarget : undefined;
    const snapshot = record?.artifact && snapshotOf(source, record.artifact);
    const isMissing = !record?.error && !snapshot && !source.fetching;
    const isRequested = source.settings !== settings || tokens.some((token) => !source.tokens.has(token));
    Object.assign(source, { definition, secrets, included, includedRevisions, settings, used: true });
    source.tokens = new Set([...source.tokens, ...tokens].slice(-10_000));
    // A fetch would bring the newest revision, which a suspended source must not get.
    if (definition.spec.suspend && ofTarget?.artifact && !record)
      return { state: 'failed', message: `${id}: ${unverified}` };
    const keepsSnapshot = definition.spec.suspend && snapshot;
    if (options.fetch !== 'never' && (isMissing || (isRequested && !keepsSnapshot))) {
      source.awaited = true;
      refresh(id);
    }

    const refreshing = source.awaited;
    if (refreshing) onRead(endOfFetch(id));
    if (record?.error) return { state: 'failed', message: `${id}: ${record.error}`, refreshing };
    return snapshot ? { state: 'ready', snapshot, refreshing } : { state: 'fetching' };
  }

  function snapshotOf(source: TrackedSource, pinned: Pinned) {
    if (!isDeepStrictEqual(source.snapshot?.pinned, pinned)) {
      source.snapshot = store.has(pinned.digest) ? storedSnapshot(store, pinned) : undefined;
    }
    return source.snapshot;
  }

  function refresh(id: string): void {
    const source = tracked.get(id);
    if (!source || stopping.signal.aborted) return;
    clearTimeout(source.timer);
    // A fetch that is under way may have read the remote before the reason for this one arose.
    if (source.fetching) source.refetch = true;
    else void fetchUntilCurrent(id, source);
  }

  async function fetchUntilCurrent(id: string, source: TrackedSource): Promise<void> {
    source.fetching = true;
    const before = records.get(id);
    let record: FetchRecord;
    do {
      source.refetch = false;
      record = await limit(() => fetchOnce(id, source));
      if (stopping.signal.aborted) return;
    } while (source.refetch);

    const changed = canonicalJson({ ...before, startedAt: 0 }) !== canonicalJson({ ...record, startedAt: 0 });
    // Another process may have fetched meanwhile. The one that began last has the newer revision.
    const latest = records.get(id);
    const isOutdated = latest && latest.startedAt !== before?.startedAt && latest.startedAt > record.startedAt;
    if (changed && !isOutdated) records.set(id, record);
    const awaited = source.awaited;
    Object.assign(source, { fetching: false, awaited: false, used: source.used && !changed });
    if (changed) options.onChange(id);
    if (awaited) options.onChange(endOfFetch(id));
    if (options.fetch === 'poll' && !source.definition.spec.suspend) schedule(id, source, Boolean(record.error));
  }

  function schedule(id: string, source: TrackedSource, failed: boolean): void {
    const interval = waitMs(source.definition.spec.interval, 60_000);
    const poll = () => {
      if (source.definition.spec.suspend) return;
      if (source.used) return refresh(id);
      tracked.delete(id);
      options.onChange(id);
    };
    source.timer = setTimeout(poll, timerDelay(failed ? Math.min(interval, retryMs) : interval));
  }

  async function fetchOnce(id: string, source: TrackedSource): Promise<FetchRecord> {
    const { definition, secrets = {}, included, includedRevisions } = source;
    const base = { target: selectionHash(definition), keys: keysHash(secrets), startedAt: Date.now() };
    try {
      const { revision, tree } = await fetchSource(definition, {
        ...decodeSecrets(secrets),
        included,
        trustHost: options.trustHost,
        cacheDir: join(options.cacheDir, sha256(id).slice(0, 32)),
        store,
        signal: stopping.signal,
      });
      return { ...base, artifact: { revision, digest: store.putTree(tree), includedRevisions } };
    } catch (error) {
      return { ...base, error: messageOf(error) };
    }
  }

  function stop(): void {
    stopping.abort();
    for (const { timer } of tracked.values()) clearTimeout(timer);
  }

  /** Fetches a source now, because it is known to have changed. */
  function poke(id: string): void {
    if (!tracked.get(id)?.definition.spec.suspend) refresh(id);
  }

  return { resolve, poke, stop };
}

export type Fetchers = ReturnType<typeof createFetchers>;
