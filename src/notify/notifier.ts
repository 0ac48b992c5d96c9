// Sends each change to each receiver once. The object's ledger records what was sent, so a restart repeats nothing.
import pLimit from 'p-limit';
import { keyOf, objectLink, type Terraform } from '../model/objects.ts';
import { amend } from '../reconcile/act.ts';
import type { ControllerEvent } from '../reconcile/controller.ts';
import type { Home } from '../reconcile/ports.ts';
import { messageOf } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { timestamp } from '../support/time.ts';
import { DeliveryRefused, deliver } from './deliver.ts';
import { hasRecovered, type Notification, notificationsFor } from './notifications.ts';
import { type Payload, type Receiver, receiversOf } from './receivers.ts';

export interface NotifierOptions {
  externalUrl?: string;
  onProblem(message: string): void;
}

/** A delivery that has failed is tried again at the object's first reconcile after a pause within these bounds. */
const minPauseMs = 60_000;
const maxPauseMs = 3_600_000;

/** The ledger's `notified` maps these keys to the ID of what was last sent. */
const slotOf = (receiver: Receiver, event = '') => `${receiver.name}: ${event}`;

/** Replaces a failure's ID in the ledger once the object has recovered, so that the same failure is sent again. */
const recoveredMark = 'over';
const isOpenFailure = ([slot, id]: [string, string]) => slot.endsWith(': failed') && !id.startsWith(recoveredMark);

const shortHash = (text: string) => sha256(text).slice(0, 24);

function pauseAfter(error: unknown): number {
  const askedMs = error instanceof DeliveryRefused ? error.retryAfterMs : 0;
  return Math.min(Math.max(askedMs, minPauseMs), maxPauseMs);
}

export function createNotifier(home: Home, options: NotifierOptions) {
  const limit = pLimit(8);
  /** One for each object and receiver, so that notifications arrive in order. */
  const queues = new Map<string, { done: Promise<void>; ids: Set<string> }>();
  const pausedUntil = new Map<string, number>();

  function payloadOf(object: Terraform, { key, ...fields }: Notification, id: string): Payload {
    const { namespace, name } = object;
    const page = objectLink(options.externalUrl, object);
    const url = page && fields.run ? `${page}/runs/${fields.run}` : page;
    return { id, time: timestamp(Date.now()), namespace, name, ...fields, url };
  }

  async function sendOnce(receiver: Receiver, object: Terraform, notification: Notification, id: string) {
    const slot = slotOf(receiver, notification.event);
    // The ledger is read again, because a delivery may have ended since this one was queued.
    const lastId = (await home.records.load(object)).ledger.notified?.[slot];
    if (lastId === id || !home.objects.manages(object)) return;
    await deliver(receiver, payloadOf(object, notification, shortHash(`${lastId} ${id}`)), limit);

    const prefixes = receiversOf(object, home.objects, process.env).map((current) => slotOf(current));
    const hasReceiver = ([other]: [string, string]) => prefixes.some((prefix) => other.startsWith(prefix));
    if ((await home.objects.get(object))?.uid !== object.uid) return;
    await amend({ home }, object, (ledger) => {
      const kept = Object.entries(ledger.notified ?? {}).filter(hasReceiver);
      return { ...ledger, notified: { ...Object.fromEntries(kept), [slot]: id } };
    });
  }

  function enqueue(receiver: Receiver, object: Terraform, notification: Notification, sent: Record<string, string>) {
    const id = shortHash([object.uid, notification.event, notification.key].join());
    const key = `${keyOf(object)} ${receiver.name}`;
    const queue = queues.get(key) ?? { done: Promise.resolve(), ids: new Set<string>() };
    const isSent = sent[slotOf(receiver, notification.event)] === id;
    const isPaused = Date.now() < (pausedUntil.get(key + id) ?? 0);
    if (isSent || isPaused || queue.ids.has(id)) return;
    queues.set(key, queue);
    queue.ids.add(id);
    queue.done = queue.done
      .then(() => sendOnce(receiver, object, notification, id))
      .catch((error: unknown) => {
        if (pausedUntil.size > 10_000) pausedUntil.clear();
        pausedUntil.set(key + id, Date.now() + pauseAfter(error));
        options.onProblem(`${keyOf(object)}: the notification to ${receiver.name} failed: ${messageOf(error)}`);
      })
      .finally(() => {
        queue.ids.delete(id);
        if (!queue.ids.size) queues.delete(key);
      });
  }

  function markRecovered(object: Terraform): void {
    const mark = (entry: [string, string]) =>
      isOpenFailure(entry) ? [entry[0], `${recoveredMark} ${Date.now()}`] : entry;
    amend({ home }, object, (ledger) => {
      const entries = Object.entries(ledger.notified ?? {});
      return entries.some(isOpenFailure) ? { ...ledger, notified: Object.fromEntries(entries.map(mark)) } : ledger;
    }).catch((error: unknown) => options.onProblem(`${keyOf(object)}: ${messageOf(error)}`));
  }

  return {
    onEvent(event: ControllerEvent): void {
      if (event.type !== 'status') return;
      const { object, facts } = event;
      const sent = facts.ledger.notified ?? {};
      if (Object.entries(sent).some(isOpenFailure) && hasRecovered(facts)) markRecovered(object);
      const receivers = receiversOf(object, home.objects, process.env);
      if (!receivers.length) return;
      for (const notification of notificationsFor(facts, Date.now())) {
        const subscribed = receivers.filter(({ events }) => events?.includes(notification.event) ?? true);
        for (const receiver of subscribed) enqueue(receiver, object, notification, sent);
      }
    },
    /** Resolves once all that is queued has been delivered or given up. */
    flush: () => Promise.all([...queues.values()].map(({ done }) => done)),
  };
}
