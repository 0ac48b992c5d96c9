// A client of the console's server. Unlike fetch, it may send any Host and Origin.
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { createGunzip } from 'node:zlib';
import { expect, onTestFinished } from 'vitest';
import * as z from 'zod';
import { openApiDocument } from '../../src/server/api/openapi.ts';
import { operations } from '../../src/server/api/operations.ts';

export const ownPage = { 'content-type': 'application/json', 'x-nigari-request': '1' };
export const bearer = (token) => ({ authorization: `Bearer ${token}` });

export const cookieFrom = ({ headers }) =>
  (headers['set-cookie'] ?? [])
    .map((line) => line.split(';')[0])
    .filter((pair) => !pair.endsWith('='))
    .join('; ');

export const pathOf = (id, values = {}) =>
  `/api/v1${operations[id].path}`.replace(/\{(\w+)\}/g, (_, key) => values[key]);

const document = JSON.parse(JSON.stringify(openApiDocument()).replaceAll('#/components/schemas/', '#/$defs/'));

/** The value fits the OpenAPI file, and has no field that its shape leaves out. */
function expectDescribed(value, described, shape) {
  z.fromJSONSchema({ ...described, $defs: document.components.schemas }).parse(value);
  expect(shape.parse(value)).toEqual(value);
}

/** Why a reply that a browser got does not fit the operation's shape, if it does not. */
export function misfitOf(method, pathname, value) {
  const isAt = (path) => new RegExp(`^/api/v1${path.replace(/\{\w+\}/g, '[^/]+')}$`).test(pathname);
  const { reply } = Object.values(operations).find((each) => each.method === method.toLowerCase() && isAt(each.path));
  const { data, error } = reply.json.safeParse(value);
  return (
    error?.message ?? (isDeepStrictEqual(data, value) ? undefined : `${pathname} has a field that is not described`)
  );
}

export function apiClient(url, always = {}, object = {}) {
  /** The operations that have given a good reply. */
  const answered = new Set();
  async function open(method, path, headers = {}, body?) {
    const sent = request(url + path, { method, headers: { 'accept-encoding': 'gzip', ...always, ...headers } });
    const [response] = await once(sent.end(typeof body === 'object' ? JSON.stringify(body) : body), 'response');
    const content = response.headers['content-encoding'] === 'gzip' ? response.pipe(createGunzip()) : response;
    return { status: response.statusCode, headers: response.headers, content, close: () => sent.destroy() };
  }
  async function send(...args) {
    const { status, headers, content } = await open(...args);
    const body = await text(content);
    return { status, headers, body: body && headers['content-type']?.includes('json') ? JSON.parse(body) : body };
  }
  const describedReply = (id, status) => document.paths[operations[id].path][operations[id].method].responses[status];
  const attempt = (id, { body, ...values } = {}) =>
    send(operations[id].method.toUpperCase(), pathOf(id, { ...object, ...values }), {}, body);

  return {
    send,
    attempt,
    answered,
    async call(id, values?) {
      const { status, headers, body } = await attempt(id, values);
      expect(status, JSON.stringify(body)).toBe(operations[id].status ?? 200);
      const { schema } = describedReply(id, status).content[headers['content-type'].split(';')[0]];
      expectDescribed(body, schema, operations[id].reply.json ?? z.string());
      answered.add(id);
      return body;
    },
    async watch(id, values = {}) {
      const { status, content, close } = await open('GET', pathOf(id, { ...object, ...values }));
      onTestFinished(() => void close());
      const received = [];
      const stream = { status, ended: false, close, events };
      let name;
      createInterface({ input: content })
        .on('error', () => {})
        .on('close', () => Object.assign(stream, { ended: true }))
        .on('line', (line) => {
          if (line.startsWith('event: ')) name = line.slice(7);
          if (line.startsWith('data: ')) received.push({ name, data: JSON.parse(line.slice(6)) });
        });
      const checked = [];
      function events() {
        for (const { name, data } of received.slice(checked.length)) {
          const described = describedReply(id, 200).content['text/event-stream']['x-events'][name];
          expectDescribed(data, described, operations[id].reply.events[name]);
          answered.add(id);
          checked.push(data);
        }
        return checked;
      }
      return stream;
    },
  };
}
