import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from '../git/servers.ts';

/** A server for the engines' `http` backend. The test can take its lock, have it refuse methods, and give it a password. */
export async function stateServer() {
  const store = { state: '', lock: undefined, refused: [], password: undefined };
  const port = await listen(
    createServer(async (request, response) => {
      const body = await text(request);
      const given = atob(request.headers.authorization?.split(' ')[1] ?? '').split(':')[1];
      if (store.password && given !== store.password) return response.writeHead(401).end();
      if (store.refused.includes(request.method)) return response.writeHead(503).end();
      if (request.method === 'LOCK' && store.lock) return response.writeHead(423).end(store.lock);
      if (request.method === 'LOCK') store.lock = body;
      if (request.method === 'UNLOCK') store.lock = undefined;
      if (request.method === 'POST') store.state = body;
      response
        .writeHead(request.method === 'GET' && !store.state ? 404 : 200)
        .end(request.method === 'GET' ? store.state : '');
    }),
  );
  const settings = ['address', 'lock_address', 'unlock_address'].map((name) => `${name} = "http://127.0.0.1:${port}/"`);
  return {
    store,
    backendConfig: { customConfiguration: `backend "http" {\n${settings.join('\n')}\nretry_max = 0\n}` },
    names: () => (store.state ? JSON.parse(store.state).resources.map(({ name }) => name) : []),
    edit(change) {
      store.state = JSON.stringify({ ...JSON.parse(store.state), ...change });
    },
  };
}
