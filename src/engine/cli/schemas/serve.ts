// Takes the place of providers for a command that needs no more than their schemas. The engine neither starts nor
// hashes a provider that TF_REATTACH_PROVIDERS names.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Http2Session } from 'node:http2';
import { join } from 'node:path';
import type { EngineSession } from '../process.ts';
import { grpcStatus, type Schemas } from './ask-provider.ts';

export const reattachVariable = 'TF_REATTACH_PROVIDERS';

export class UnansweredCall extends Error {}

/** Runs a command with these providers' schemas. It throws if the engine has asked a provider for anything else. */
export async function withSchemas<T>(
  session: EngineSession,
  socketDir: string,
  providers: { address: string; schemas: Schemas }[],
  command: (session: EngineSession) => Promise<T>,
): Promise<T> {
  // The engine wants a process for each provider, and kills it if it cannot connect.
  const placeholder = spawn('/bin/sh', ['-c', 'read line'], { stdio: ['pipe', 'ignore', 'ignore'] });
  const unanswered: string[] = [];
  const servers = providers.map(({ address, schemas }, index) => {
    const socket = join(socketDir, String(index));
    const Addr = { Network: 'unix', String: socket };
    const setting = { Protocol: 'grpc', ProtocolVersion: schemas.protocol, Pid: placeholder.pid, Test: true, Addr };
    return { address, setting, ...serve(socket, schemas, (path) => unanswered.push(path)) };
  });
  try {
    await Promise.all([once(placeholder, 'spawn'), ...servers.map(({ listening }) => listening)]);
    const settings = Object.fromEntries(servers.map(({ address, setting }) => [address, setting]));
    const result = await command({ ...session, env: { ...session.env, [reattachVariable]: JSON.stringify(settings) } });
    if (unanswered.length) throw new UnansweredCall(`The engine has called ${unanswered.join(', ')}.`);
    return result;
  } finally {
    placeholder.kill();
    for (const { close } of servers) close();
  }
}

function serve(socket: string, { answers }: Schemas, onUnanswered: (path: string) => void) {
  const connections: Http2Session[] = [];
  // A large provider's schemas pass the default limit of 10 MB.
  const server = createServer({ maxSessionMemory: 1000 });
  server.on('session', (connection) => connections.push(connection));
  server.on('stream', (stream, { ':path': path = '' }) => {
    // The other calls are those of the plugin system, for a provider's log and its end. The engine does without them.
    if (!answers[path] && path.startsWith('/tfplugin')) onUnanswered(path);
    const { status, body } = answers[path] ?? { status: grpcStatus.unimplemented, body: '' };
    stream.on('error', () => {}).resume();
    stream.respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': status })).end(body, 'base64');
  });
  return {
    listening: once(server.listen(socket), 'listening'),
    close(): void {
      server.close();
      for (const connection of connections) connection.destroy();
    },
  };
}
