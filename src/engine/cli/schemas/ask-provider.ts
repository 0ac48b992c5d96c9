// Asks a provider for its schemas, by the engines' plugin protocol. The provider is never configured, and ends at once.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type ClientHttp2Session, connect, type IncomingHttpHeaders } from 'node:http2';
import { createConnection } from 'node:net';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { guardGroup } from '../../../support/process/group.ts';
import type { EngineSession } from '../process.ts';

/** A provider's answers to the gRPC calls that ask for its schemas. */
export interface Schemas {
  protocol: number;
  /** By the path of the call. `body` is in base64. */
  answers: Record<string, { status: string; body: string }>;
}

const schemaCalls: Record<string, string[]> = {
  5: ['/tfplugin5.Provider/GetSchema', '/tfplugin5.Provider/GetResourceIdentitySchemas'],
  6: ['/tfplugin6.Provider/GetProviderSchema', '/tfplugin6.Provider/GetResourceIdentitySchemas'],
};

export const grpcStatus = { ok: '0', unimplemented: '12' };

/** By this value, which is the same for all, a provider knows that an engine has started it. */
const magicCookie = 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2';
const patienceMs = 30_000;

/** The provider listens without TLS, so `socketDir` has to be private. */
export async function askProvider(session: EngineSession, program: string, socketDir: string): Promise<Schemas> {
  const env = {
    ...session.env,
    TF_PLUGIN_MAGIC_COOKIE: magicCookie,
    PLUGIN_PROTOCOL_VERSIONS: Object.keys(schemaCalls).join(),
    PLUGIN_UNIX_SOCKET_DIR: socketDir,
    TMPDIR: socketDir,
  };
  session.signal.throwIfAborted();
  const child = spawn(program, [], { cwd: session.cwd, env, stdio: ['ignore', 'pipe', 'ignore'], detached: true });
  const kill = guardGroup(child);
  const timer = setTimeout(kill, patienceMs);
  session.signal.addEventListener('abort', kill);
  const ended = once(child, 'exit').then(() => Promise.reject(new Error('The provider has ended.')));
  try {
    const handshake = once(createInterface({ input: child.stdout }), 'line');
    return await Promise.race([handshake.then(([line]) => askAt(line)), ended]);
  } finally {
    clearTimeout(timer);
    session.signal.removeEventListener('abort', kill);
    kill();
  }
}

async function askAt(handshake: string): Promise<Schemas> {
  const [, protocol = '', network, socket = ''] = handshake.split('|');
  const calls = schemaCalls[protocol];
  if (!calls || network !== 'unix') throw new Error('The provider speaks another protocol.');
  // Each open call fails with the connection's error too.
  const client = connect('http://provider', { createConnection: () => createConnection(socket) }).on('error', () => {});
  try {
    const answers: Schemas['answers'] = {};
    for (const path of calls) answers[path] = await call(client, path);
    return { protocol: Number(protocol), answers };
  } finally {
    client.destroy();
  }
}

/** A gRPC message is a flag and a length of four bytes, before its content. */
const emptyMessage = Buffer.alloc(5);

async function call(client: ClientHttp2Session, path: string) {
  const stream = client.request({
    ':method': 'POST',
    ':path': path,
    'content-type': 'application/grpc',
    te: 'trailers',
  });
  let status = '';
  const noteStatus = (headers: IncomingHttpHeaders) => {
    status = String(headers['grpc-status']);
  };
  stream.on('response', noteStatus).on('trailers', noteStatus).end(emptyMessage);
  const body = await buffer(stream);
  if (!Object.values(grpcStatus).includes(status)) throw new Error(`The provider answered with status ${status}.`);
  return { status, body: body.toString('base64') };
}
