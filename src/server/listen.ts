import { once } from 'node:events';
import type { Server } from 'node:http';
import { createAdaptorServer } from '@hono/node-server';
import type { Hono } from 'hono';
import { messageOf, UserError } from '../support/errors.ts';
import type { Env } from './http.ts';

export interface Address {
  host?: string;
  port: number;
}

export async function listen(address: Address, app: Pick<Hono<Env>, 'fetch'>) {
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen(address), 'listening').catch((error: unknown) => {
    throw new UserError(`Cannot listen on ${address.host ?? ''}:${address.port}: ${messageOf(error)}`);
  });
  const bound = server.address();
  return {
    port: typeof bound === 'object' && bound ? bound.port : address.port,
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
