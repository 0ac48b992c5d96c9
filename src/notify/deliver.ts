// Posts one notification to one receiver.
import type { LimitFunction } from 'p-limit';
import { UserError } from '../support/errors.ts';
import { sendHttp } from '../support/http/client.ts';
import { reasonWithoutUrl } from '../support/http/errors.ts';
import { isSuccess } from '../support/http/request.ts';
import { retryAfterMs, shortMaxWaitMs, withRetries } from '../support/http/retry.ts';
import { httpUrl } from '../support/http/url.ts';
import { type Payload, type Receiver, requestFor } from './receivers.ts';

/** The receiver answered with an error status. */
export class DeliveryRefused extends UserError {
  constructor(
    status: number,
    readonly retryAfterMs = 0,
  ) {
    super(`the answer was ${status}`);
  }
}

/** Each attempt takes a slot of `limit`. The waits between attempts do not, so they delay no other receiver. */
export async function deliver(receiver: Receiver, payload: Payload, limit: LimitFunction): Promise<void> {
  const address = await receiver.readAddress();
  const url = httpUrl(address.url);
  if (!url) throw new UserError('its URL is not HTTP or HTTPS');

  function post(to: URL) {
    const { body, headers } = requestFor(receiver, address.secret, payload, Date.now());
    const allHeaders = { ...headers, 'content-type': 'application/json' };
    return sendHttp({ url: to, method: 'POST', headers: allHeaders, body, timeoutMs: 10_000, skipBody: true });
  }

  // Unlike other POSTs this one is repeated after a 5xx or a lost connection: a lost notification is worse than a duplicate.
  const reply = await withRetries({ retries: 2, idempotent: true, maxWaitMs: shortMaxWaitMs }, () =>
    limit(post, url),
  ).catch((error: unknown) => {
    throw error instanceof UserError ? error : new UserError(reasonWithoutUrl(error));
  });
  if (!isSuccess(reply)) throw new DeliveryRefused(reply.status, retryAfterMs(reply));
}
