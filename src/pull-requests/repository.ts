// Polls and syncs the pull requests of one repository, for the objects that share a token for it.

import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { keyOf, type Terraform } from '../model/objects.ts';
import { previewOf } from '../model/records/ledger.ts';
import { proposedIn } from '../model/sets.ts';
import { waitMs } from '../model/spec.ts';
import type { PreviewWork } from '../reconcile/downstream/preview-work.ts';
import type { Reader } from '../reconcile/inputs/reader.ts';
import { messageOf } from '../support/errors.ts';
import { keyedHash, sha256 } from '../support/hash.ts';
import { timerDelay } from '../support/time.ts';
import { followClosedPull } from './closed-pull.ts';
import type { RepositoryContext, WatchedObject, WatchedSet } from './context.ts';
import { ForgeError } from './forges/client/http.ts';
import { AccessUnknown, type Pull, RateLimited, type User } from './forges/forge.ts';
import { openForge } from './forges/index.ts';
import { createCommits } from './impact/commits.ts';
import { withdraw } from './impact/set-change.ts';
import { followOpenPull } from './open-pull.ts';
import { siblingUrl } from './settings/location.ts';
import type { PreviewSettings } from './settings/preview-settings.ts';
import { followMergeQueue } from './statuses/merge-queue.ts';

export interface RepositoryOptions extends Reader, Pick<RepositoryContext, 'linkTo' | 'sets'> {
  /** The name of this controller's shard, if objects are sharded. */
  shard?: string;
  /** Has the controller reconcile an object. */
  wake(key: string): void;
  keepRefreshToken(settings: PreviewSettings, key: string, value: string): Promise<void>;
  onError(about: string, error: unknown): void;
  /** Resolves once the objects that have changed until now have been given their repositories. */
  assigned(): Promise<unknown>;
  othersFor: RepositoryContext['othersFor'];
  /** Called after a sync that has changed an outcome or the problem. */
  onOutcome(pulls: Pull[]): void;
}

/** Of more open pull requests than this, only the newest are followed. */
const pullLimit = 1000;

/** A sync covers every object for every pull request. A pause after it lets many changes share the next one. */
const pauseAfterSyncMs = (objectCount: number, pulls: number) =>
  Math.min(Math.floor((objectCount * (pulls + 1)) / 20), 2000);

const pollIntervalMs = (watched: { settings: PreviewSettings }[]) =>
  watched.reduce((least, { settings }) => Math.min(least, waitMs(settings.git.interval, 60_000)), 86_400_000);

export function watchRepository(settings: PreviewSettings, options: RepositoryOptions) {
  const { home, shard } = options;
  const stopping = new AbortController();
  const { signal } = stopping;
  const forge = openForge({
    ...settings,
    signal,
    onRefreshToken: (key, value) => options.keepRefreshToken(settings, key, value),
  });
  const watchedObjects = new Map<string, WatchedObject>();
  const watchedSets = new Map<string, WatchedSet>();
  const wanted = new Map<string, Map<number, PreviewWork>>();
  const open = new Map<number, ReturnType<typeof followOpenPull>>();
  const closed = new Map<number, ReturnType<typeof followClosedPull>>();
  const writers = new LRUCache<User['id'], boolean, User>({
    max: 1000,
    ttl: 2000,
    fetchMethod: (_id, _stale, { context }) => forge.mayWrite(context),
  });
  let pulls: Pull[] | undefined;
  let synced = false;
  let running = false;
  let pollDue = true;
  let syncDue = false;
  let nextPoll = 0;
  let nextSync = Number.POSITIVE_INFINITY;
  let pausedUntil = 0;
  let problem: string | undefined;
  /** What the credentials were not allowed to do to an open pull request during this sync. */
  let refusal: string | undefined;
  let announced = '';
  let timer: NodeJS.Timeout | undefined;

  const compare = createCommits(home, forge, signal);
  const context: RepositoryContext = {
    ...options,
    forge,
    watchedObjects,
    watchedSets,
    othersFor(pull) {
      const others = options.othersFor(pull);
      // Statuses belong to the commit, which can be the head of pull requests into several branches.
      const sameHead = pulls?.filter(({ number, head }) => head === pull.head && number !== pull.number) ?? [];
      return { ...others, outcomes: [...others.outcomes, ...sameHead.flatMap(allOutcomesFor)] };
    },
    compare(from, pull, base) {
      // The merge base is in the fork too.
      const url = pull.headRepository ? siblingUrl(from.git.url, pull.headRepository) : from.git.url;
      return compare({ ...from, git: { ...from.git, url } }, pull, base);
    },
    mayWrite: (user) =>
      writers.fetch(user.id, { context: user }).then(Boolean, (error: unknown) => {
        if (!(error instanceof AccessUnknown)) throw error;
        options.onError(`commands in ${settings.repository}`, error);
        return undefined;
      }),
    commentId: keyedHash(home.planKey, 'comment', shard ?? '', keyOf(settings.secretName)).slice(0, 12),
    statusContext: `nigari/${settings.secretName.namespace}${shard ? `@${shard}` : ''}`,
    setWanted(key, pull, work) {
      const own = wanted.get(key) ?? new Map<number, PreviewWork>();
      const changed = own.get(pull)?.request.key !== work?.request.key;
      if (work) wanted.set(key, own.set(pull, work));
      else if (own.delete(pull) && !own.size) wanted.delete(key);
      if (changed) options.wake(key);
    },
    syncAfter(ms) {
      nextSync = Math.min(nextSync, Date.now() + ms);
    },
  };

  const outcomeFor = (pull: Pull) => open.get(pull.number)?.outcomeAt(pull);
  const allOutcomesFor = (pull: Pull) => [outcomeFor(pull), ...options.othersFor(pull).outcomes];

  const syncMergeQueue = followMergeQueue(context, (number) => {
    const pull = pulls?.find((each) => each.number === number);
    return pull && !open.get(number)?.isIgnored() ? allOutcomesFor(pull) : undefined;
  });

  /** Tells the objects of a new problem, and all that share an overall status of a new outcome. */
  function announce(now: string | undefined): void {
    const isNew = problem !== now;
    problem = now;
    if (isNew) for (const key of watchedObjects.keys()) options.wake(key);
    const listed = pulls ?? [];
    const state = sha256(JSON.stringify([now, listed.map((pull) => [pull.baseBranch, outcomeFor(pull)])]));
    if (state === announced) return;
    announced = state;
    options.onOutcome(listed);
    if (new Set(listed.map(({ head }) => head)).size < listed.length) requestSync();
  }

  /** Reports an error in one pull request without stopping the others. A rate limit stops them all. */
  const isolated = (number: number | 'merge-queue', work: () => Promise<void>) =>
    work().catch((error: unknown) => {
      if (error instanceof RateLimited) throw error;
      if (signal.aborted) return;
      options.onError(`${settings.repository}#${number}`, error);
    });

  /** A refusal for a fork does not count: anybody can open a pull request from one that the credentials may not use. */
  function noteRefusal({ fork }: Pull, error: unknown): never {
    if (!fork && error instanceof ForgeError && [401, 403].includes(error.status)) refusal ??= error.message;
    throw error;
  }

  async function sync(polled: boolean): Promise<void> {
    if (polled || !pulls) pulls = (await forge.openPulls()).toSorted((a, b) => b.number - a.number).slice(0, pullLimit);
    // Otherwise a pull request would pass for harmless while the objects that it affects are still being read.
    await options.assigned();
    signal.throwIfAborted();
    refusal = undefined;
    const numbers = new Set(pulls.map(({ number }) => number));
    for (const number of open.keys()) {
      if (numbers.has(number)) continue;
      open.delete(number);
      for (const key of wanted.keys()) context.setWanted(key, number, undefined);
    }

    const all = [...watchedObjects.values()];
    const previewed = all.flatMap(({ ledger }) => ledger.previews?.map(({ pull }) => pull) ?? []);
    const ended = new Set(previewed.filter((pull) => !numbers.has(pull)));
    for (const number of closed.keys()) if (!ended.has(number)) closed.delete(number);
    for (const number of ended) {
      const follow = closed.get(number) ?? followClosedPull(context, number);
      closed.set(number, follow);
      await isolated(number, () => follow(all.filter(({ ledger }) => previewOf(ledger, number))));
    }

    const limit = pLimit(4);
    const outcomes = await Promise.allSettled(
      pulls.map((pull) => {
        const follow = open.get(pull.number) ?? followOpenPull(context);
        open.set(pull.number, follow);
        const work = () => follow.sync(pull, polled).catch((error: unknown) => noteRefusal(pull, error));
        return limit(() => isolated(pull.number, work));
      }),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    if (pulls.length) await isolated('merge-queue', () => syncMergeQueue(polled));
    synced = true;
    const proposed = new Set([...open.values()].flatMap((follow) => follow.proposed()));
    for (const { object, ledger } of all)
      if (proposedIn(object) && !proposed.has(keyOf(object)) && !ledger.previews && !ledger.claim)
        await withdraw(home, options.sets, object);
  }

  async function run(): Promise<void> {
    running = true;
    do {
      const polled = pollDue || Date.now() >= nextPoll;
      if (polled) nextPoll = Date.now() + pollIntervalMs([...watchedObjects.values(), ...watchedSets.values()]);
      pollDue = false;
      syncDue = false;
      nextSync = Number.POSITIVE_INFINITY;
      try {
        const isLeading =
          [...watchedObjects.values()].some(({ object }) => home.objects.manages(object)) ||
          [...watchedSets.values()].some(({ set }) => home.sets.get(set));
        if (isLeading) await sync(polled);
        announce(refusal);
        pausedUntil = Date.now() + pauseAfterSyncMs(watchedObjects.size, open.size);
      } catch (error) {
        pollDue ||= polled;
        if (error instanceof RateLimited) pausedUntil = error.until;
        else pausedUntil = Math.min(nextPoll, Date.now() + 15_000);
        context.syncAfter(0);
        if (signal.aborted) break;
        options.onError(settings.repository, error);
        // A rate limit passes by itself.
        if (!(error instanceof RateLimited)) announce(messageOf(error));
      }
    } while (syncDue && Date.now() >= pausedUntil && !signal.aborted);
    running = false;
    schedule(syncDue ? 0 : Math.min(nextPoll, nextSync));
  }

  function schedule(time: number): void {
    clearTimeout(timer);
    if (!signal.aborted) timer = setTimeout(run, timerDelay(Math.max(time, pausedUntil) - Date.now()));
  }

  /** Syncs again with the pull requests that were last listed. */
  function requestSync(): void {
    syncDue = true;
    if (!running) schedule(0);
  }

  return {
    settings,
    watchedObjects,
    watchedSets,
    requestSync,
    outcomeFor,
    problem: () => problem,
    /** Lists the pull requests again, and syncs. */
    poll(pull?: number): void {
      if (pull) open.get(pull)?.invalidate();
      pollDue = true;
      requestSync();
    },
    /** Undefined until the first sync, so that the controller does not cancel a preview that began before a restart. */
    wantedBy(object: Terraform): PreviewWork[] | undefined {
      const own = [...(wanted.get(keyOf(object))?.values() ?? [])];
      return synced || own.length ? own : undefined;
    },
    stop(): void {
      stopping.abort();
      clearTimeout(timer);
    },
  };
}

export type Repository = ReturnType<typeof watchRepository>;
