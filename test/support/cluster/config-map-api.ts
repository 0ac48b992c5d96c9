import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from '../git/servers.ts';

/**
 * Enough of a Kubernetes API for the real `kubernetes` provider to keep one ConfigMap in. While `hiding`, what it has
 * created cannot be read back, which makes the provider lose it.
 */
export async function configMapApi(name) {
  const api = { hiding: false, creates: 0 };
  const object = { kind: 'ConfigMap', apiVersion: 'v1', metadata: { name, namespace: 'default' } };
  const port = await listen(
    createServer(async (request, response) => {
      await text(request);
      const reply = (code, value) =>
        response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(value));
      if (request.method === 'POST') {
        api.creates += 1;
        return reply(201, object);
      }
      if (api.creates && !api.hiding && request.url.endsWith(`/configmaps/${name}`)) return reply(200, object);
      reply(404, { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason: 'NotFound', code: 404 });
    }),
  );
  return Object.assign(api, { provider: `provider "kubernetes" {\n  host = "http://127.0.0.1:${port}"\n}\n` });
}
