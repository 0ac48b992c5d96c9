// Server-sent events, for as long as the reader keeps up and keeps the right to them.
import type { Writable } from 'node:stream';
import { constants, createGzip } from 'node:zlib';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { type Context, refusal, takesGzip } from './http.ts';

export interface Stream {
  /** `data` is JSON text, so that one text can serve many readers. */
  send(event: string, data: string): void;
  /** Aborted when the stream has ended. */
  signal: AbortSignal;
}

const limits = { all: 512, perUser: 32, unreadBytes: 16 * 2 ** 20 };
const recheckMs = 5000;
const heartbeatMs = 2000;

export function createStreams(onError: (error: unknown) => void) {
  const open = new Set<{ user: string }>();

  return (c: Context, stillAllowed: () => Promise<boolean>, start: (stream: Stream) => Promise<void>): Response => {
    const { incoming, outgoing } = c.env;
    // The reader may have left while its rights were checked, and then no `close` follows.
    if (incoming.method === 'HEAD' || incoming.socket.destroyed) return c.body(null, 200);
    const place = { user: c.var.visitor.user };
    if (open.size >= limits.all || [...open].filter(({ user }) => user === place.user).length >= limits.perUser)
      throw refusal(429, 'Too many streams are open. Close some tabs.');
    open.add(place);

    const packer = takesGzip(c) ? createGzip({ flush: constants.Z_SYNC_FLUSH }) : undefined;
    outgoing.writeHead(200, {
      'content-type': 'text/event-stream',
      // nginx would hold events back.
      'x-accel-buffering': 'no',
      ...(packer && { 'content-encoding': 'gzip' }),
    });
    packer?.pipe(outgoing);
    const sink: Writable = packer ?? outgoing;
    const ending = new AbortController();
    const { signal } = ending;

    function write(text: string): void {
      if (signal.aborted) return;
      if (sink.writableLength > limits.unreadBytes) outgoing.destroy();
      else sink.write(text);
    }
    function end(): void {
      if (!signal.aborted) sink.end();
      ending.abort();
    }
    const timer = setInterval(async () => {
      const allowed = async () => (await c.var.stillSignedIn()) && stillAllowed();
      if (await allowed().catch(() => false)) write(':\n\n');
      else end();
    }, recheckMs);
    // A page cannot see comments, and without events it could not tell a quiet server from a frozen one.
    const heartbeat = c.req.query('heartbeat')
      ? setInterval(write, heartbeatMs, 'event: heartbeat\ndata: {}\n\n')
      : undefined;
    outgoing.on('close', () => {
      clearInterval(heartbeat);
      open.delete(place);
      clearInterval(timer);
      ending.abort();
      packer?.destroy();
    });

    write('retry: 1000\n\n');
    start({ send: (event, data) => write(`event: ${event}\ndata: ${data}\n\n`), signal }).then(
      end,
      (error: unknown) => {
        if (!signal.aborted) onError(error);
        end();
      },
    );
    return RESPONSE_ALREADY_SENT;
  };
}
