// A line about every object, worked out once for each change however many people watch.

import { keyOf, nameFromKey } from '../model/objects.ts';
import { setNameOf } from '../model/sets.ts';
import { dependenciesOf } from '../model/spec.ts';
import { readyOf } from '../model/status.ts';
import { classify } from '../plan/status/classify.ts';
import { sha256 } from '../support/hash.ts';
import { flatMapInSlices } from '../support/slices.ts';
import type { FleetItem } from './api/schemas.ts';
import type { Catalogue, ConsoleHome } from './console-home.ts';

/** `json` is a FleetItem, or absent for an object that has gone. */
export interface Entry {
  key: string;
  namespace: string;
  json?: string;
  /** Set while its plan waits for approval: those who have given theirs. */
  approvers?: string[];
}

const batchMs = 150;
/** Long enough to outlast a page's reload, or a broken connection. */
const lingerMs = 60_000;

type Found = NonNullable<ReturnType<Catalogue['read']>>;

function itemOf({ resource, mark, unwatched }: Found): FleetItem {
  const { metadata, spec, status } = resource;
  const { namespace, name } = metadata;
  const ready = readyOf(status);
  const message = ready?.message ?? 'No controller has seen it yet.';
  return {
    namespace,
    name,
    standing: classify(resource),
    reason: ready?.reason ?? 'Progressing',
    message: message.length > 200 ? `${message.slice(0, 199)}…` : message,
    revision: status?.lastAttemptedRevision,
    planId: status?.plan?.pending,
    since: ready?.lastTransitionTime,
    dependsOn: dependenciesOf({ namespace, spec }).map(keyOf),
    ready: ready?.status === 'True',
    waitsForApproval: status?.plan?.waitsForApproval,
    unwatched: unwatched || undefined,
    path: spec.path,
    set: setNameOf(metadata),
    labels: metadata.labels,
    version: sha256(mark).slice(0, 12),
  };
}

async function openFleet(catalogue: Catalogue, onError: (error: unknown) => void) {
  const entries = new Map<string, Entry>();
  const listeners = new Set<(changed: Entry[]) => void>();
  const outdated = new Set(catalogue.names().map(keyOf));
  let due = true;

  function reread(key: string): Entry[] {
    const name = nameFromKey(key);
    const found = catalogue.read(name);
    const { plan, approvals } = found?.resource.status ?? {};
    const approvers = plan?.waitsForApproval ? (approvals?.by ?? []) : undefined;
    const entry = { key, namespace: name.namespace, json: found && JSON.stringify(itemOf(found)), approvers };
    if (entry.json === entries.get(key)?.json) return [];
    if (found) entries.set(key, entry);
    else entries.delete(key);
    return [entry];
  }

  async function refresh(): Promise<void> {
    const changed = await flatMapInSlices([...outdated], (key) => {
      outdated.delete(key);
      try {
        return reread(key);
      } catch (error) {
        onError(error);
        return [];
      }
    });
    if (changed.length) for (const listener of listeners) listener(changed);
    due = false;
    schedule();
  }

  function schedule(): void {
    if (due || !outdated.size) return;
    due = true;
    setTimeout(refresh, batchMs).unref();
  }

  catalogue.subscribe((key) => {
    if (key === undefined) for (const listener of listeners) listener([]);
    else outdated.add(key);
    schedule();
  });
  await refresh();

  return {
    entries: () => [...entries.values()],
    faults: () => catalogue.faults?.() ?? [],
    /** Calls back with each batch of changes, until the signal is aborted. After an empty one, the faults may differ. */
    watch(signal: AbortSignal, listener: (changed: Entry[]) => void): void {
      if (!signal.aborted) listeners.add(listener);
      signal.addEventListener('abort', () => listeners.delete(listener));
    },
  };
}

export type Fleet = Awaited<ReturnType<typeof openFleet>>;

/**
 * All watchers share one list of objects. It is built for the first, and dropped a while after the last one's signal is
 * aborted.
 */
export function shareFleet(consoleHome: Pick<ConsoleHome, 'openCatalogue'>, onError: (error: unknown) => void) {
  let shared: { fleet: Promise<Fleet>; closing: AbortController } | undefined;
  let watchers = 0;
  let timer: NodeJS.Timeout | undefined;

  function openShared() {
    const closing = new AbortController();
    return {
      closing,
      fleet: consoleHome.openCatalogue(closing.signal).then((catalogue) => openFleet(catalogue, onError)),
    };
  }

  function closeShared(): void {
    shared?.closing.abort();
    shared = undefined;
  }

  return async (signal: AbortSignal): Promise<Fleet> => {
    signal.throwIfAborted();
    watchers += 1;
    clearTimeout(timer);
    signal.addEventListener('abort', () => {
      watchers -= 1;
      if (!watchers) timer = setTimeout(closeShared, lingerMs).unref();
    });
    shared ??= openShared();
    const own = shared;
    return own.fleet.catch((error: unknown) => {
      // The next watcher tries again.
      if (shared === own) closeShared();
      throw error;
    });
  };
}
