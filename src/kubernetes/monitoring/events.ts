// Tells of changes in readiness: as Kubernetes events, and to Flux's notification-controller.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import pLimit from 'p-limit';
import { terraformApiVersion } from '../../model/objects.ts';
import type { ControllerEvent } from '../../reconcile/controller.ts';
import { messageOf } from '../../support/errors.ts';
import { sendHttp } from '../../support/http/client.ts';
import { isSuccess, proxyHint } from '../../support/http/request.ts';
import { timestamp } from '../../support/time.ts';
import { type Api, isStatus } from '../api/api.ts';
import { kinds } from '../api/kinds.ts';
import { shorten } from '../api/names.ts';
import { fluxEventsFor, inGroup, newsIn, outcomeOf, revisionIn } from './flux-events.ts';

type StatusEvent = Extract<ControllerEvent, { type: 'status' }>;

/** Nothing depends on events, so new ones are dropped when a slow receiver has let this many queue up. */
const backlogLimit = 1000;

export function createEvents(api: Api, eventsAddress: string | undefined, onError: (error: unknown) => void) {
  const queue = (concurrency: number) => {
    const sending = pLimit(concurrency);
    return (call: () => Promise<unknown>) => sending.pendingCount < backlogLimit && sending(call).catch(onError);
  };
  // A commit keeps the status that arrives last, so Flux gets its events in order.
  const [toCluster, toFlux] = [queue(4), queue(1)];
  /** By uid. These are not in status, and an object has an entry only while its inputs cannot be read. */
  const failedRevisions = new Map<string, string>();

  return function announce({ object, status, previous, facts, written }: StatusEvent): void {
    const { namespace, name, uid } = object;
    const failedRevision = facts.inputs.state === 'failed' ? facts.inputs.revision : undefined;
    // A new commit that fails as the last one did leaves status as it is.
    if (!written && !failedRevision) return;
    const change = { status, previous: written ? previous : status, failedRevision };
    const involvedObject = { apiVersion: terraformApiVersion, kind: 'Terraform', namespace, name, uid };
    const now = timestamp(Date.now());
    const news = newsIn(change);
    if (news) {
      const eventName = `${shorten(name, 230)}.${randomBytes(8).toString('hex')}`;
      const event = {
        metadata: { namespace, name: eventName, annotations: inGroup({ revision: revisionIn(change) }) },
        involvedObject,
        reason: news.reason,
        message: news.message.slice(0, 1024),
        type: outcomeOf(news) === 'failed' ? 'Warning' : 'Normal',
        source: { component: 'nigari' },
        firstTimestamp: now,
        lastTimestamp: now,
        count: 1,
      };
      toCluster(() => api.create(kinds.Event, event).catch(unlessTerminating));
    }
    if (!eventsAddress) return;
    const previousRevision = failedRevisions.get(uid) ?? change.previous?.lastAttemptedRevision;
    if (change.failedRevision) failedRevisions.set(uid, change.failedRevision);
    else failedRevisions.delete(uid);
    const origin = { involvedObject, timestamp: now, reportingController: 'nigari', reportingInstance: hostname() };
    for (const event of fluxEventsFor(change, previousRevision))
      toFlux(() => postToFlux(eventsAddress, { ...origin, ...event }));
  };
}

/** A namespace that is being deleted takes no new objects. */
function unlessTerminating(error: unknown): void {
  if (!(isStatus(error, 403) && messageOf(error).includes('being terminated'))) throw error;
}

async function postToFlux(address: string, event: object): Promise<void> {
  const reply = await sendHttp({
    url: new URL(address),
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(event),
    timeoutMs: 10_000,
    redirects: 'any-origin',
    skipBody: true,
  }).catch((error: unknown) => {
    throw new Error(`--events-addr cannot be reached: ${messageOf(error)}.`);
  });
  // 429 is how notification-controller drops a repeated event, so it is not retried.
  if (isSuccess(reply) || reply.status === 429) return;
  throw new Error(`--events-addr answered ${reply.status}.${proxyHint(reply)}`);
}
