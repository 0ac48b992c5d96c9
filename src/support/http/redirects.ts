// undici's redirect interceptor does not fit: it follows HTTPS to HTTP, cannot be kept to one origin, and turns a POST
// into a GET on a 301, which is how a forge may answer for a renamed repository.
import { HttpError } from './errors.ts';
import type { HttpReply, HttpRequest } from './request.ts';
import { httpUrl } from './url.ts';

export const maxRedirects = 10;
const redirectStatuses = [301, 302, 303, 307, 308];

/** Sends the request, and sends it again with the same method and body to wherever it is redirected. */
export async function followRedirects(
  first: HttpRequest,
  exchange: (request: HttpRequest) => Promise<HttpReply>,
): Promise<HttpReply> {
  const isSameOrigin = (url: URL) => url.origin === first.url.origin;
  const { redirects, keepsCredentials = isSameOrigin } = first;
  const { authorization: _authorization, cookie: _cookie, ...withoutCredentials } = first.headers ?? {};
  let request = first;
  for (let count = 0; count <= maxRedirects; count++) {
    const reply = await exchange(request);
    const { location } = reply.headers;
    if (!redirects || !location || !redirectStatuses.includes(reply.status)) return reply;

    const to = httpUrl(location, reply.url);
    const refuse = (why: string) => new HttpError(why, { type: 'redirect-refused', to }, reply.url);
    if (!to || (reply.url.protocol === 'https:' && to.protocol !== 'https:'))
      throw refuse('a redirect to an address that is not HTTPS');
    if (redirects === 'same-origin' && !isSameOrigin(to)) throw refuse('a redirect to another origin');
    request = { ...first, url: to, headers: keepsCredentials(to) ? first.headers : withoutCredentials };
  }
  throw new HttpError(`more than ${maxRedirects} redirects`, { type: 'too-many-redirects' }, first.url);
}
