// The JSON:API plumbing of the mock service.
import { randomBytes } from 'node:crypto';

export const newId = (prefix) => `${prefix}-${randomBytes(8).toString('hex')}`;
export const link = (type, id) => ({ data: id ? { type, id } : null });
export const one = (data, status = 200, included?) => ({ status, json: { data, included } });
export const refusal = (status, title) => ({ status, json: { errors: [{ status: String(status), title }] } });

export const many = (data) => ({
  status: 200,
  json: { data, meta: { pagination: { 'current-page': 1, 'total-pages': 1, 'total-count': data.length } } },
});

/** Ends the request with a 404 if there is no such thing. */
export function found(thing) {
  if (!thing) throw refusal(404, 'not found');
  return thing;
}

/** Routes are keyed by `METHOD path`, where `*` is a segment that the handler gets after the request. */
export function route(routes, method, path, request) {
  for (const [pattern, handler] of Object.entries(routes)) {
    const match = new RegExp(`^${pattern.replaceAll('*', '([^/]+)')}$`).exec(`${method} ${path}`);
    if (match) return handler(request, ...match.slice(1).map(decodeURIComponent));
  }
  return refusal(404, 'not found');
}
