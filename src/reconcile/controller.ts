// The loop: observe, decide, act, until the decision is to wait.

import { keyInId, keyOf, nameFromKey, type ObjectName, type Terraform } from '../model/objects.ts';
import { Failure } from '../model/problem.ts';
import type { Claim } from '../model/records/ledger.ts';
import type { Status } from '../model/status.ts';
import { type Action, decide, openRequests, urgencyOf } from '../plan/decide.ts';
import type { Demand, Facts } from '../plan/facts.ts';
import { statusOf } from '../plan/status/status.ts';
import { messageOf } from '../support/errors.ts';
import { act, type JobEvent } from './act.ts';
import { createModuleFiles } from './files/module-files.ts';
import { createGraph } from './graph/graph.ts';
import { anyNewObjectIn } from './graph/missing.ts';
import { createInterests } from './interests.ts';
import type { Observer } from './observe.ts';
import type { Home } from './ports.ts';
import { createQueue } from './queue.ts';
import { createSlots } from './slots.ts';

export type ControllerEvent =
  | (JobEvent & { object: Terraform })
  | {
      type: 'status';
      object: Terraform;
      status: Status;
      previous?: Status;
      facts: Facts;
      written: boolean;
      busy: boolean;
    }
  /** The home could not be read or written. The object is tried again with back-off. */
  | { type: 'error'; object: ObjectName; error: unknown };

export interface ControllerOptions {
  /** How many jobs may run at once. */
  concurrency: number;
  demandFor: Observer['demandFor'];
  previewsFor?: Observer['previewsFor'];
  previewProblemOf?: Observer['previewProblemOf'];
  onEvent(event: ControllerEvent): void;
}

const parallelReconciles = 8;
/** Drift checks that were missed while no controller ran are made up for at about this pace. */
const catchUpMsPerObject = 1000;
const backOffMs = (errors: number) => Math.min(100 * 2 ** errors, 30_000);
const terraformPrefix = 'Terraform/';

export function startController(home: Home, options: ControllerOptions) {
  const finder = createModuleFiles(home.sources.store);
  const interests = createInterests();
  /** Objects with work under way or waiting for a slot, and the kind of job that each has running. */
  const busy = new Map<string, Claim['kind'] | undefined>();
  const calling = new Set<string>();
  /** Objects with a request that somebody waits for. */
  const asked = new Set<string>();
  /** The objects that have been seen to exist. */
  const present = new Set<string>();
  const errors = new Map<string, { count: number; at: number }>();
  const queue = createQueue(parallelReconciles, reconcile, () => onDrained());
  const slots = createSlots(options.concurrency, queue.add);
  let onDrained = () => {};
  let stopping = false;
  let catchUp: Demand['catchUp'];
  const demandFor: Observer['demandFor'] = (object, ledger) => ({ ...options.demandFor(object, ledger), catchUp });

  const observer = { ...options, demandFor, home, finder };
  const graph = createGraph(observer, (key) => (asked.has(key) ? queue.add(key) : queue.addLast(key)));

  async function reconcile(key: string): Promise<void> {
    const failed = errors.get(key);
    // Reporting an error can itself look like a change, as with a log file in a watched folder.
    const pauseMs = failed ? failed.at + Math.min(backOffMs(failed.count), 1000) - performance.now() : 0;
    if (pauseMs > 0) return queue.addAt(key, Date.now() + Math.ceil(pauseMs));
    try {
      while (await step(key));
      errors.delete(key);
    } catch (error) {
      const count = (failed?.count ?? 0) + 1;
      errors.set(key, { count, at: performance.now() });
      graph.giveUp(key);
      // A runner needs no controller, so one that cannot write has no reason to wait for it.
      if (!busy.get(key) || stopping) markIdle(key);
      queue.addAt(key, Date.now() + backOffMs(count));
      options.onEvent({ type: 'error', object: nameFromKey(key), error });
    }
  }

  /** One round. It returns whether another is due at once. */
  async function step(key: string): Promise<boolean> {
    interests.clear(key);
    asked.delete(key);
    const name = nameFromKey(key);
    const observe = graph.begin(key);
    const object = home.objects.manages(name) ? await home.objects.get(name) : undefined;
    notePresence(key, Boolean(object));
    if (!object) return graph.passOn(key).then(() => markIdle(key));
    const reader = { ...observer, onRead: (id: string) => interests.add(key, id) };
    const observed = await observe(object, reader.onRead);
    if (Object.values(openRequests(observed.facts)).some(Boolean)) asked.add(key);
    await home.lifecycle?.addFinalizers(object, observed.facts.ledger);
    const decided = decide(observed.facts, Date.now());
    const action: Action =
      decided.type === 'verify' ? inBackground(key, () => act(reader, observed, decided)) : decided;
    if (action.type !== 'wait' && mayStart(key, action)) {
      const event = await reportingFailure(observed.facts, act(reader, observed, action));
      if (action.type === 'release') return markIdle(key);
      if (event) options.onEvent({ ...event, object });
      if (event?.type === 'job-started') busy.set(key, event.claim.kind);
      // An apply keeps its plan's slot, so that the plan does not age in the queue.
      if (event?.type === 'job-ended' && event.result.outcome.type !== 'changes') slots.release(key);
      return true;
    }

    await home.lifecycle
      ?.backUp(object, observed.facts.ledger)
      .catch((error: unknown) => options.onEvent({ type: 'error', object, error }));
    await writeStatus(observed.facts, action.type !== 'wait' || action.busy);
    const { claim } = observed.facts.ledger;
    if (action.type === 'wait' && !action.busy) return markIdle(key, action.until);
    const { job } = observed.facts;
    // A stalled runner goes on trying by itself, so stopping does not wait for it.
    busy.set(key, job?.state === 'running' && job.stalled ? undefined : claim?.kind);
    // A job that cannot start must not keep others from starting.
    if (job?.state === 'running' && !job.obstacle) slots.occupy(key);
    else if (action.type === 'wait') slots.release(key);
    return false;
  }

  /** A new object may be the one that a misspelt dependency means. */
  function notePresence(key: string, exists: boolean): void {
    if (present.has(key) === exists) return;
    graph.outdateNames();
    if (!exists) return void present.delete(key);
    present.add(key);
    for (const reader of interests.readersOf(anyNewObjectIn(nameFromKey(key).namespace))) queue.addLast(reader);
  }

  /** Runs a webhook or a health check outside the queue, so that a slow server does not block other objects. */
  function inBackground(key: string, work: () => Promise<unknown>): Action {
    if (!calling.has(key) && !stopping) {
      calling.add(key);
      void work()
        .then(
          () => 0,
          (error: unknown) => {
            options.onEvent({ type: 'error', object: nameFromKey(key), error });
            return Date.now() + 5000;
          },
        )
        .then((time) => {
          calling.delete(key);
          if (time) markIdle(key, time);
          else queue.add(key);
          onDrained();
        });
    }
    return { type: 'wait', busy: true };
  }

  /**
   * An action that fails, such as a write that the database or the API server refuses, shows in status, so that no
   * object is stuck without saying why.
   */
  async function reportingFailure<T>(facts: Facts, acting: Promise<T>): Promise<T> {
    try {
      return await acting;
    } catch (error) {
      const problem = {
        reason: error instanceof Failure ? error.reason : 'ReconciliationFailed',
        message: messageOf(error),
      } as const;
      await writeStatus({ ...facts, object: { ...facts.object, problem } }, true).catch(() => {});
      throw error;
    }
  }

  function mayStart(key: string, action: Action): boolean {
    const urgency = urgencyOf(action);
    return !urgency || (!stopping && slots.take(key, urgency));
  }

  function markIdle(key: string, until?: number): false {
    busy.delete(key);
    slots.release(key);
    queue.addAt(key, until);
    return false;
  }

  async function writeStatus(facts: Facts, isBusy: boolean): Promise<void> {
    const { object } = facts;
    const previous = home.objects.status(object);
    // Status stays as it is while the source is fetched, after a restart or for a new revision.
    if (facts.inputs.state === 'fetching' && previous?.observedGeneration === object.generation && !object.deletion)
      return;
    const status = statusOf(facts, Date.now(), previous);
    const written = await home.objects.writeStatus(facts, status);
    options.onEvent({ type: 'status', object, status, previous, facts, written, busy: isBusy });
  }

  const until = (condition: () => boolean) =>
    new Promise<void>((resolve) => {
      const earlier = onDrained;
      onDrained = () => {
        earlier();
        if (!queue.depth() && condition()) resolve();
      };
      onDrained();
    });

  home.subscribe((id) => {
    graph.notice(id);
    if (id.startsWith(terraformPrefix)) queue.add(keyInId(id));
    const readers = interests.readersOf(id);
    for (const reader of readers) if (asked.has(reader)) queue.add(reader);
    for (const reader of readers) if (!asked.has(reader)) queue.addLast(reader);
  });
  const sweep = () => {
    const names = home.objects.list();
    graph.outdateAll();
    catchUp = { from: Date.now(), spanMs: (names.length - 1) * catchUpMsPerObject };
    for (const key of names.map(keyOf)) {
      present.add(key);
      queue.addLast(key);
    }
  };
  sweep();

  return {
    /** Resolves once no object has anything to do before its next timer. */
    settled: () => until(() => busy.size === 0),
    /** Starts no more jobs, and resolves once no job of the given kinds is running. */
    async stop(waitFor: Claim['kind'][]): Promise<void> {
      stopping = true;
      // The rest of a sweep would start nothing, and may be long.
      queue.dropBatches();
      for (const key of errors.keys()) queue.add(key);
      // A job may have ended without this process having heard of it, and its result must not be left unrecorded.
      for (const [key, running] of busy) if (running) queue.add(key);
      await until(() => ![...busy.values()].some((kind) => kind && waitFor.includes(kind)));
      queue.close();
    },
    wake(key: string): void {
      graph.notice(terraformPrefix + key);
      queue.add(key);
    },
    /** Looks at every object again. */
    sweep,
    load: () => ({ queued: queue.depth(), running: slots.running(), waiting: slots.waiting() }),
  };
}

export type Controller = ReturnType<typeof startController>;
