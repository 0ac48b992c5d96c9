// Tells receivers of each change once. What each has been told is in the object's ledger, so a restart repeats nothing.
import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import { keyOf, objectLink, type Terraform } from '../model/objects.ts';
import { amend } from '../reconcile/act.ts';
import { call, faultOf } from '../reconcile/checks/http.ts';
import type { ControllerEvent } from '../reconcile/controller.ts';
import type { Home } from '../reconcile/ports.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { timestamp } from '../support/time.ts';
import { hasRecovered, type News, newsOf } from './news.ts';
import { type Receiver, receiversOf, requestFor } from './receivers.ts';

export interface NotifierOptions {
  externalUrl?: string;
  onProblem(message: string): void;
}

const retryWaitsMs = [500, 2000];
/** A delivery that has failed is tried again when the object is next looked at after this long. */
const pauseMs = 60_000;

export function createNotifier(home: Home, options: NotifierOptions) {
  const sending = pLimit(8);
  /** By object and receiver, so that each hears of things in order. */
  const lines = new Map<string, { done: Promise<void>; queued: Set<string> }>();
  const failedAt = new Map<string, number>();

  async function send(receiver: Receiver, object: Terraform, { key, ...news }: News, id: string): Promise<void> {
    const { url, secret } = await receiver.open();
    const page = objectLink(options.externalUrl, object);
    const { namespace, name } = object;
    const notice = {
      id,
      time: timestamp(Date.now()),
      namespace,
      name,
      ...news,
      url: page && news.run ? `${page}/runs/${news.run}` : page,
    };
    for (const waitMs of [...retryWaitsMs, undefined]) {
      const { body, headers } = requestFor(receiver, secret, notice, Date.now());
      const fault = await sending(() => call(url, { headers }, 10_000, body)).then(
        ({ status }) => (status >= 200 && status < 300 ? undefined : `the answer was ${status}`),
        faultOf,
      );
      if (!fault) return;
      if (waitMs === undefined) throw new UserError(fault);
      await setTimeout(waitMs);
    }
  }

  async function tell(receiver: Receiver, object: Terraform, news: News, slot: string, id: string): Promise<void> {
    // The facts that this came from may be older than the last delivery.
    const last = (await home.records.load(object)).ledger.notified?.[slot];
    if (last === id || !home.objects.manages(object)) return;
    await send(receiver, object, news, sha256(`${last} ${id}`).slice(0, 24));
    const names = receiversOf(object, home.objects, process.env).map(({ name }) => `${name}: `);
    if ((await home.objects.get(object))?.uid !== object.uid) return;
    await amend({ home }, object, (ledger) => {
      const kept = Object.entries(ledger.notified ?? {}).filter(([other]) =>
        names.some((name) => other.startsWith(name)),
      );
      return { ...ledger, notified: { ...Object.fromEntries(kept), [slot]: id } };
    });
  }

  function enqueue(receiver: Receiver, object: Terraform, news: News, told: Record<string, string>): void {
    const slot = `${receiver.name}: ${news.event}`;
    const id = sha256([object.uid, news.event, news.key].join()).slice(0, 24);
    const key = `${keyOf(object)} ${receiver.name}`;
    const line = lines.get(key) ?? { done: Promise.resolve(), queued: new Set<string>() };
    if (told[slot] === id || line.queued.has(id) || Date.now() - (failedAt.get(key + id) ?? 0) < pauseMs) return;
    lines.set(key, line);
    line.queued.add(id);
    line.done = line.done
      .then(() => tell(receiver, object, news, slot, id))
      .catch((error: unknown) => {
        if (failedAt.size > 10_000) failedAt.clear();
        failedAt.set(key + id, Date.now());
        options.onProblem(`${keyOf(object)}: the notification to ${receiver.name} failed: ${messageOf(error)}`);
      })
      .finally(() => {
        if (line.queued.delete(id) && !line.queued.size) lines.delete(key);
      });
  }

  const isFailure = ([slot, id]: [string, string]) => slot.endsWith(': failed') && !id.startsWith('over');
  function closeFailures(object: Terraform): void {
    const close = (entry: [string, string]) => (isFailure(entry) ? [entry[0], `over ${Date.now()}`] : entry);
    amend({ home }, object, (ledger) => {
      const entries = Object.entries(ledger.notified ?? {});
      return entries.some(isFailure) ? { ...ledger, notified: Object.fromEntries(entries.map(close)) } : ledger;
    }).catch((error: unknown) => options.onProblem(`${keyOf(object)}: ${messageOf(error)}`));
  }

  return {
    onEvent(event: ControllerEvent): void {
      if (event.type !== 'status') return;
      const { object, facts } = event;
      if (Object.entries(facts.ledger.notified ?? {}).some(isFailure) && hasRecovered(facts)) closeFailures(object);
      const receivers = receiversOf(object, home.objects, process.env);
      for (const news of receivers.length ? newsOf(facts, Date.now()) : []) {
        for (const receiver of receivers)
          if (receiver.events?.includes(news.event) ?? true)
            enqueue(receiver, object, news, facts.ledger.notified ?? {});
      }
    },
    /** Resolves once all that is queued has been delivered or given up. */
    flush: () => Promise.all([...lines.values()].map(({ done }) => done)),
  };
}
