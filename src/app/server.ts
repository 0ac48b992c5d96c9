// Starts the HTTP server. It is a module of its own so that commands without a server do not load it.

import { receive } from '../pull-requests/deliveries.ts';
import type { PullPlanner } from '../pull-requests/planner.ts';
import type { Home } from '../reconcile/ports.ts';
import { type Address, listen } from '../server/listen.ts';
import { createRoutes, type ServerOptions } from '../server/routes.ts';

/** What differs between the homes. */
export interface ServerSettings extends Pick<ServerOptions, 'consoleHome' | 'allowedHosts' | 'oidc'> {
  /** Why the process is not ready although its controller has started. */
  obstacle?(): string | undefined;
}

interface Options extends Omit<ServerOptions, 'receive'> {
  /** Nothing, until pull requests are being planned. */
  pullRequests(): { home: Home; planner: PullPlanner } | undefined;
}

export function startServer(address: Address, { pullRequests, ...options }: Options) {
  const sharedSecret = process.env.NIGARI_WEBHOOK_SECRET;
  const routes = createRoutes({
    ...options,
    receive(headers, body) {
      const planning = pullRequests();
      return planning && receive({ ...planning, sharedSecret }, headers, body);
    },
  });
  return listen(address, routes);
}
