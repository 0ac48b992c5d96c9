// Looks after the pull requests of one repository, for the objects that share a token for it.
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { keyOf, type Terraform } from '../model/objects.ts';
import { previewOf } from '../model/records/ledger.ts';
import { waitMs } from '../model/spec.ts';
import type { Reader } from '../reconcile/inputs/inputs.ts';
import type { PreviewWork } from '../reconcile/observe.ts';
import { keyedHash } from '../support/hash.ts';
import { timerDelay } from '../support/time.ts';
import { followClosed } from './closed-pull.ts';
import { createCommits } from './commits.ts';
import type { Member, RepositoryContext } from './context.ts';
import { type Pull, RateLimited, type User } from './forges/forge.ts';
import { openForge } from './forges/index.ts';
import { followPull } from './open-pull.ts';
import type { Target } from './settings/target.ts';

export interface RepositoryOptions extends Reader, Pick<RepositoryContext, 'linkTo'> {
  /** Names the share of objects that this controller runs, if it does not run all. */
  shard?: string;
  /** Has the controller look at an object. */
  wake(key: string): void;
  keepRefreshToken(target: Target, key: string, value: string): Promise<void>;
  onError(about: string, error: unknown): void;
}

/** The newest are followed. */
const pullLimit = 1000;

/** Each look goes over every object for every pull request, so the changes of a large fleet have to share one. */
const restAfterMs = (objects: number, pulls: number) => Math.min(Math.floor((objects * (pulls + 1)) / 20), 2000);

const pollIntervalMs = (members: Member[]) =>
  members.reduce((least, { target }) => Math.min(least, waitMs(target.git.interval, 60_000)), 86_400_000);

export function watchRepository(target: Target, options: RepositoryOptions) {
  const { home, shard } = options;
  const stopping = new AbortController();
  const { signal } = stopping;
  const forge = openForge({
    ...target,
    signal,
    onRefreshToken: (key, value) => options.keepRefreshToken(target, key, value),
  });
  const members = new Map<string, Member>();
  const wanted = new Map<string, Map<number, PreviewWork>>();
  const open = new Map<number, ReturnType<typeof followPull>>();
  const closed = new Map<number, ReturnType<typeof followClosed>>();
  const writers = new LRUCache<number, boolean, User>({
    max: 1000,
    ttl: 2000,
    fetchMethod: (_id, _stale, { context }) => forge.mayWrite(context),
  });
  let pulls: Pull[] | undefined;
  let [synced, pollDue, running, again] = [false, true, false, false];
  let [nextPoll, nextLook, pausedUntil] = [0, Number.POSITIVE_INFINITY, 0];
  let timer: NodeJS.Timeout | undefined;

  const context: RepositoryContext = {
    ...options,
    forge,
    members,
    compare: createCommits(home, forge, signal),
    mayWrite: async (user) => Boolean(await writers.fetch(user.id, { context: user })),
    commentId: keyedHash(home.planKey, 'comment', shard ?? '', keyOf(target.secretName)).slice(0, 12),
    context: `nigari/${target.secretName.namespace}${shard ? `@${shard}` : ''}`,
    want(key, pull, work) {
      const own = wanted.get(key) ?? new Map<number, PreviewWork>();
      const changed = own.get(pull)?.request.key !== work?.request.key;
      if (work) wanted.set(key, own.set(pull, work));
      else if (own.delete(pull) && !own.size) wanted.delete(key);
      if (changed) options.wake(key);
    },
    later(ms) {
      nextLook = Math.min(nextLook, Date.now() + ms);
    },
  };

  /** One pull request's trouble is not the others'. */
  const apart = (number: number, work: () => Promise<void>) =>
    work().catch((error: unknown) => {
      if (error instanceof RateLimited) throw error;
      if (!signal.aborted) options.onError(`${target.repository}#${number}`, error);
    });

  async function sync(polled: boolean): Promise<void> {
    if (polled || !pulls) pulls = (await forge.openPulls()).toSorted((a, b) => b.number - a.number).slice(0, pullLimit);
    const numbers = new Set(pulls.map(({ number }) => number));
    for (const number of open.keys()) {
      if (numbers.has(number)) continue;
      open.delete(number);
      for (const key of wanted.keys()) context.want(key, number, undefined);
    }

    const all = [...members.values()];
    const ended = new Set(
      all.flatMap(({ ledger }) => ledger.previews?.map(({ pull }) => pull) ?? []).filter((pull) => !numbers.has(pull)),
    );
    for (const number of closed.keys()) if (!ended.has(number)) closed.delete(number);
    for (const number of ended) {
      const follow = closed.get(number) ?? followClosed(context, number);
      closed.set(number, follow);
      await apart(number, () => follow(all.filter(({ ledger }) => previewOf(ledger, number))));
    }

    const limit = pLimit(4);
    const outcomes = await Promise.allSettled(
      pulls.map((pull) => {
        const follow = open.get(pull.number) ?? followPull(context);
        open.set(pull.number, follow);
        return limit(() => apart(pull.number, () => follow.sync(pull, polled)));
      }),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    synced = true;
  }

  async function run(): Promise<void> {
    running = true;
    do {
      const polled = pollDue || Date.now() >= nextPoll;
      if (polled) nextPoll = Date.now() + pollIntervalMs([...members.values()]);
      [pollDue, again, nextLook] = [false, false, Number.POSITIVE_INFINITY];
      try {
        if ([...members.values()].some(({ object }) => home.objects.manages(object))) await sync(polled);
        pausedUntil = Date.now() + restAfterMs(members.size, open.size);
      } catch (error) {
        pollDue ||= polled;
        if (error instanceof RateLimited) pausedUntil = error.until;
        else pausedUntil = Math.min(nextPoll, Date.now() + 15_000);
        context.later(0);
        if (!signal.aborted) options.onError(target.repository, error);
      }
    } while (again && Date.now() >= pausedUntil && !signal.aborted);
    running = false;
    schedule(again ? 0 : Math.min(nextPoll, nextLook));
  }

  function schedule(time: number): void {
    clearTimeout(timer);
    if (!signal.aborted) timer = setTimeout(run, timerDelay(Math.max(time, pausedUntil) - Date.now()));
  }

  /** Looks again from what is known of the forge. */
  function look(): void {
    again = true;
    if (!running) schedule(0);
  }

  return {
    target,
    members,
    look,
    /** Asks the forge now. */
    poll(pull?: number): void {
      if (pull) open.get(pull)?.forget();
      pollDue = true;
      look();
    },
    /** Nothing, until the forge has been heard: a preview that runs from before a restart is not given up. */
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
