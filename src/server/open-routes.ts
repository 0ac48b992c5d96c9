// The routes that need no sign-in.
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { Receipt } from '../pull-requests/deliveries.ts';

export interface OpenServices {
  /** Why the process is not ready, if it is not. */
  obstacle(): string | undefined;
  receive(headers: Headers, body: Buffer): Promise<Receipt> | undefined;
}

const deliveryLimit = 5 * 2 ** 20;

const replies = {
  accepted: [202, 'accepted'],
  unreadable: [400, 'This is not a webhook of a supported forge.'],
  unsigned: [401, 'The signature does not match a secret for this repository.'],
} as const;

export function openRoutes({ obstacle, receive }: OpenServices) {
  const app = new Hono();
  app.get('/healthz', (c) => c.text('ok\n'));
  app.get('/readyz', (c) => c.text(`${obstacle() ?? 'ok'}\n`, obstacle() ? 503 : 200));
  app.post('/webhooks/:forge?', bodyLimit({ maxSize: deliveryLimit }), async (c) => {
    const receipt = await receive(c.req.raw.headers, Buffer.from(await c.req.arrayBuffer()));
    const [status, text] = receipt ? replies[receipt] : ([503, 'starting'] as const);
    return c.text(`${text}\n`, status);
  });
  return app;
}
