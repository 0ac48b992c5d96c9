// Tells of changes in readiness: as Kubernetes events, and to Flux's notification-controller.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import pLimit from 'p-limit';
import { type Terraform, terraformApiVersion } from '../../model/objects.ts';
import { readyOf, type Status } from '../../model/status.ts';
import { messageOf } from '../../support/errors.ts';
import { sendHttp } from '../../support/http/client.ts';
import { isSuccess, proxyHint } from '../../support/http/request.ts';
import { timestamp } from '../../support/time.ts';
import type { Api } from '../api/api.ts';
import { kinds } from '../api/kinds.ts';
import { shorten } from '../api/names.ts';

/** Nothing depends on events, so new ones are dropped when a slow receiver has let this many queue up. */
const backlogLimit = 1000;

export function createEvents(api: Api, eventsAddress: string | undefined, onError: (error: unknown) => void) {
  const sending = pLimit(4);
  const send = (call: () => Promise<unknown>) => sending.pendingCount < backlogLimit && sending(call).catch(onError);

  return function announce({ namespace, name, uid }: Terraform, status: Status, previous: Status | undefined): void {
    const [ready, before] = [readyOf(status), readyOf(previous)];
    if (
      !ready ||
      ready.reason === 'Progressing' ||
      (ready.reason === before?.reason && ready.message === before.message)
    )
      return;
    if (ready.status === 'True' && before?.status === 'True') return;

    const { reason, message } = ready;
    const failed = ready.status === 'False';
    const involvedObject = { apiVersion: terraformApiVersion, kind: 'Terraform', namespace, name, uid };
    const now = timestamp(Date.now());
    const revision = status.lastAttemptedRevision;
    const metadata = revision ? { 'infra.contrib.fluxcd.io/revision': revision } : undefined;
    send(() =>
      api.create(kinds.Event, {
        metadata: { namespace, name: `${shorten(name, 230)}.${randomBytes(8).toString('hex')}`, annotations: metadata },
        involvedObject,
        reason,
        message: message.slice(0, 1024),
        type: failed ? 'Warning' : 'Normal',
        source: { component: 'nigari' },
        firstTimestamp: now,
        lastTimestamp: now,
        count: 1,
      }),
    );
    if (!eventsAddress) return;
    const event = {
      involvedObject,
      severity: failed ? 'error' : 'info',
      timestamp: now,
      message,
      reason,
      metadata,
      reportingController: 'nigari',
      reportingInstance: hostname(),
    };
    send(() => postToFlux(eventsAddress, event));
  };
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
