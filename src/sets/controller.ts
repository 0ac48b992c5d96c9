// Keeps each TerraformSet's objects current: on a new revision, an edit, or a change among the objects of its namespace.

import { setImmediate } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { ObjectName } from '../model/objects.ts';
import { idOf, keyOf, nameFromKey } from '../model/objects.ts';
import type { SetReport, TerraformSet } from '../model/sets.ts';
import { sourceOf } from '../model/spec.ts';
import { createInterests } from '../reconcile/interests.ts';
import type { Home } from '../reconcile/ports.ts';
import type { Snapshot } from '../source/snapshot.ts';
import { remembering } from '../support/cache.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { canonicalJson } from '../support/json.ts';
import type { Listing } from './listing.ts';
import { listFolders } from './listing.ts';
import { syncSet } from './sync.ts';

export interface SetOptions {
  /** Called after each listing whose report differs from the last. */
  onReport?(set: TerraformSet, report: SetReport): void;
}

interface Tracked {
  /** Runs one piece of work for the set at a time. */
  inTurn: LimitFunction;
  /** The sync that has been asked for, and has not begun. */
  queued?: Promise<void>;
  /** The one that was asked for last. */
  latest?: Promise<void>;
  awaitsFetch?: boolean;
  /** The revision's tree that was last acted on. */
  digest?: string;
  report?: SetReport;
  unsettled: string[];
  timer?: NodeJS.Timeout;
}

const retryMs = 15_000;
/** For file systems that do not report changes. */
const rescanMs = 60_000;

export function startSets(home: Home, options: SetOptions = {}) {
  const tracked = new Map<string, Tracked>();
  const interests = createInterests();
  const versions = new Map<string, string>();
  const listings = remembering<Listing>({ max: 20, ttl: 3_600_000 });
  const onSynced: (() => void)[] = [];
  let stopped = false;

  /** A revision is listed once, and a local folder each time. */
  function listingOf(set: TerraformSet, snapshot: Snapshot, base?: string): Promise<Listing> {
    const list = () => listFolders(set.spec, snapshot, base);
    const { pinned } = snapshot;
    return pinned ? listings(canonicalJson([pinned, set.spec.include, set.spec.exclude]), list) : list();
  }

  async function reportOn(key: string, set: TerraformSet, state: Tracked): Promise<SetReport | undefined> {
    if (set.problem) throw new UserError(set.problem.message);
    const onRead = (id: string) => interests.add(key, id);
    const ref = sourceOf(set);
    if (ref) onRead(idOf(ref.kind, ref));
    const source = await home.sets.source(set, onRead);
    state.awaitsFetch = source.state === 'fetching' || source.refreshing;
    if (source.state === 'fetching' || source.refreshing) return undefined;
    if (source.state === 'failed') throw new UserError(source.message);
    state.digest = source.snapshot.pinned?.digest;
    const { report, unsettled } = await syncSet(home, set, await listingOf(set, source.snapshot, source.base));
    state.unsettled = unsettled;
    return report;
  }

  async function syncNow(key: string, state: Tracked): Promise<void> {
    interests.clear(key);
    clearTimeout(state.timer);
    state.awaitsFetch = false;
    const set = stopped ? undefined : home.sets.get(nameFromKey(key));
    if (!set) return void (state.queued || tracked.delete(key));
    let waitMs = set.spec.sourceRef ? undefined : rescanMs;
    const report = await reportOn(key, set, state).catch((error: unknown): SetReport => {
      waitMs = retryMs;
      return { objects: 0, passedOver: [], others: [], warnings: [], ...state.report, errors: [messageOf(error)] };
    });
    if (report) {
      if (canonicalJson(report) !== canonicalJson(state.report)) options.onReport?.(set, report);
      state.report = report;
      await home.sets.report(set, report).catch(() => {
        waitMs = retryMs;
      });
    }
    if (waitMs) state.timer = setTimeout(sync, waitMs, key).unref();
  }

  const setsIn = (namespace: string) => [...tracked].filter(([key]) => nameFromKey(key).namespace === namespace);

  /** Otherwise the first job of each object would count as a change, and have the set look at all the others. */
  function noteVersions(namespace: string): void {
    for (const name of home.objects.list().filter((object) => object.namespace === namespace)) {
      const version = home.sets.versionOf(name);
      if (version !== undefined) versions.set(keyOf(name), version);
    }
  }

  function trackedAt(key: string): Tracked {
    const state = tracked.get(key) ?? { inTurn: pLimit(1), unsettled: [] };
    tracked.set(key, state);
    return state;
  }

  /** Resolves once a sync that began after this call has ended. */
  function sync(key: string): Promise<void> {
    const { namespace } = nameFromKey(key);
    // Another set may have read the objects before their last change, and has yet to hear of that.
    if (!setsIn(namespace).length) noteVersions(namespace);
    const state = trackedAt(key);
    state.queued ??= state
      .inTurn(async () => {
        // Many changes come at once, such as those that the last sync has made.
        await setImmediate();
        state.queued = undefined;
        await syncNow(key, state);
      })
      .finally(() => {
        if (!state.queued && state.latest === own) state.latest = undefined;
        for (const resolve of onSynced.splice(0)) resolve();
      });
    const own: Promise<void> = state.queued;
    state.latest = own;
    return own;
  }

  function onObjectChange(name: ObjectName): void {
    const near = setsIn(name.namespace);
    const version = near.length ? home.sets.versionOf(name) : undefined;
    const hasChanged = version !== versions.get(keyOf(name));
    if (version === undefined) versions.delete(keyOf(name));
    else versions.set(keyOf(name), version);
    for (const [key, { unsettled }] of near) if (hasChanged || unsettled.includes(name.name)) void sync(key);
  }

  home.subscribe((id) => {
    const [, kind, key = ''] = /^(\w+)\/(.*)$/.exec(id) ?? [];
    if (kind === 'TerraformSet') void sync(key);
    if (kind === 'Terraform') onObjectChange(nameFromKey(key));
    for (const reader of interests.readersOf(id)) void sync(reader);
  });
  const sweep = () => {
    for (const name of home.sets.list()) void sync(keyOf(name));
  };
  sweep();
  const isBusy = () => [...tracked.values()].some(({ latest, awaitsFetch }) => latest || awaitsFetch);

  return {
    sweep,
    listingOf,
    isBusy,
    sync: (name: ObjectName) => sync(keyOf(name)),
    /** Resolves once the set has acted on this revision, or for a local folder on all that it has been told of. */
    async catchUp(name: ObjectName, { pinned }: Snapshot): Promise<void> {
      const state = tracked.get(keyOf(name));
      await state?.latest;
      if (state && pinned && state.digest !== pinned.digest && !state.report?.errors.length) await sync(keyOf(name));
    },
    /** Does the work while no sync of the set runs. */
    inTurn: <T>(name: ObjectName, work: () => Promise<T>): Promise<T> => trackedAt(keyOf(name)).inTurn(work),
    async settled(): Promise<void> {
      while (isBusy() && !stopped) await new Promise<void>((resolve) => onSynced.push(resolve));
    },
    reports: (): SetReport[] => [...tracked.values()].flatMap(({ report }) => report ?? []),
    async stop(): Promise<void> {
      stopped = true;
      await Promise.all([...tracked.values()].map(({ latest }) => latest));
      for (const { timer } of tracked.values()) clearTimeout(timer);
    },
  };
}

export type SetController = ReturnType<typeof startSets>;
