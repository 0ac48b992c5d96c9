// A receiver of traces, written from the published OTLP/HTTP protocol. It reads the JSON encoding, and keeps others raw.
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { listen } from '../git/servers.ts';

const valuesOf = (attributes = []) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
const msOf = (nanoseconds) => Number(BigInt(nanoseconds) / 1_000_000n);

export async function startCollector() {
  const requests = [];
  const spans = [];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const body = await buffer(request);
    const isJson = headers['content-type'] === 'application/json';
    requests.push({ url, headers, body });
    for (const { resource, scopeSpans } of isJson ? JSON.parse(body).resourceSpans : []) {
      for (const span of scopeSpans.flatMap((scope) => scope.spans)) {
        spans.push({
          ...span,
          attributes: valuesOf(span.attributes),
          resource: valuesOf(resource.attributes),
          start: msOf(span.startTimeUnixNano),
          end: msOf(span.endTimeUnixNano),
        });
      }
    }
    response.writeHead(200, { 'content-type': headers['content-type'] }).end(isJson ? '{}' : '');
  });
  const url = `http://127.0.0.1:${await listen(server)}`;
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  return { url, env, requests, spans };
}
