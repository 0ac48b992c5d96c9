import { once } from 'node:events';
import { createServer, type Server } from 'node:http';

export interface Address {
  host?: string;
  port: number;
}

export type Routes = Record<string, () => Promise<{ status: number; body: string; contentType?: string }>>;

export async function listen(address: Address, routes: Routes): Promise<Server> {
  const server = createServer(async (request, response) => {
    const path = request.url?.split('?')[0] ?? '';
    const route = Object.hasOwn(routes, path) ? routes[path] : undefined;
    const { status, body, contentType = 'text/plain' } = (await route?.()) ?? { status: 404, body: 'not found\n' };
    response.writeHead(status, { 'content-type': contentType }).end(body);
  });
  await once(server.listen(address), 'listening');
  return server.unref();
}
