// The HTTP side of a mock forge: routes, tokens, pages, ETags and rate limits.
import { createHash } from 'node:crypto';

export const reply = (status, body, headers = {}) => new Reply(status, body, headers);
export const notFound = () => reply(404, { message: 'Not Found' });

class Reply {
  constructor(status, body, headers) {
    Object.assign(this, { status, body, headers });
  }
}

/** Pages as GitHub and GitLab make them. `headersFor` gets the URL of the next page, if there is one. */
export const barePages = (headersFor) => (items, url, pageSize) => {
  const page = Number(url.searchParams.get('page') ?? 1);
  const size = Math.min(pageSize, Number(url.searchParams.get('per_page') ?? 20));
  const next = new URL(url);
  next.searchParams.set('page', page + 1);
  const more = items.length > page * size;
  // A page that is smaller than a real forge's would look unchanged when another comes to follow it.
  const salt = size < 100 ? String(more) : '';
  return Object.assign(reply(200, items.slice((page - 1) * size, page * size), headersFor(more && next)), { salt });
};

const bearerIn = ({ authorization }) => authorization?.replace(/^Bearer /, '');
/** The user and the password. */
export const basicIn = ({ authorization = '' }) =>
  authorization.startsWith('Basic ') ? atob(authorization.slice(6)).split(':') : [];
const badCredentials = () => reply(401, { message: 'Bad credentials' });

/** `pageOf(items, url, pageSize)` makes a page of a list. `refuse(url)` may turn down any request. */
export function restServer(options) {
  const { pageSize, holder, limited, pageOf, tokenIn = bearerIn, unauthorized = badCredentials, refuse } = options;
  const routes = [];
  const requests = [];
  const denials = [];
  let limit;

  /**
   * Each `*` of the pattern matches one segment. The handler gets `{ user, query, body, bearer, headers }` and those segments,
   * and returns a `reply`, an object, a list to be paged, or nothing for a 404.
   */
  function route(method, pattern, handler, { anonymous = false } = {}) {
    const path = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '([^/]+)')}$`, 'i');
    routes.push({ method, path, handler, anonymous });
  }

  async function answer(request) {
    const text = Buffer.concat(await request.toArray()).toString();
    if (limit) limit.until ??= Date.now() + limit.seconds * 1000;
    if (limit?.until > Date.now()) return limited(limit);
    const url = new URL(request.url, `http://${request.headers.host}`);
    const denial = denials.find(({ pattern }) => pattern.test(`${request.method} ${url.pathname}`));
    if (denial) return reply(denial.status, { message: 'Denied' });
    const found = routes.find(({ method, path }) => method === request.method && path.test(url.pathname));
    if (!found) return notFound();
    const bearer = tokenIn(request.headers);
    const user = holder(bearer);
    if (!user && !found.anonymous) return unauthorized(request.headers);
    const refusal = refuse?.(url);
    if (refusal) return refusal;
    const json = request.headers['content-type'] === 'application/json';
    const body = json ? JSON.parse(text) : Object.fromEntries(new URLSearchParams(text));
    const segments = found.path.exec(url.pathname).slice(1).map(decodeURIComponent);
    const result = await found.handler(
      { user, query: url.searchParams, body, bearer, headers: request.headers },
      ...segments,
    );
    if (result instanceof Reply) return result;
    if (Array.isArray(result)) return pageOf(result, url, pageSize);
    return result ? reply(request.method === 'POST' ? 201 : 200, result) : notFound();
  }

  async function handle(request, response) {
    let {
      status,
      body,
      headers,
      salt = '',
    } = await answer(request).catch((error) => reply(500, { message: `${error}` }));
    const text = JSON.stringify(body);
    if (request.method === 'GET' && status === 200) {
      headers.etag = `W/"${createHash('sha256').update(text).update(salt).digest('hex')}"`;
      if (request.headers['if-none-match'] === headers.etag) status = 304;
    }
    requests.push({ method: request.method, url: request.url, status, headers: request.headers });
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(status === 304 ? undefined : text);
  }

  /** The seconds count from the next request, which is refused however late it comes. */
  function rateLimit(seconds, kind = 'primary') {
    limit = { kind, seconds };
  }

  return { route, handle, requests, rateLimit, deny: (pattern, status) => denials.push({ pattern, status }) };
}
