// Connections through a SOCKS5 proxy.
import { connect, type Socket } from 'node:net';
import { messageOf } from '../errors.ts';
import { bareHost, portOf } from './url.ts';

export const isSocks = ({ protocol }: URL): boolean => protocol === 'socks5:';

/** The proxy resolves the host's name. The socket is closed when `signal` aborts. */
export async function connectBySocks(proxy: URL, host: string, port: number, signal: AbortSignal): Promise<Socket> {
  const { SocksClient } = await import('socks');
  const [userId, password] = [proxy.username, proxy.password].map(decodeURIComponent);
  const address = { host: bareHost(proxy), port: portOf(proxy) };
  const socket = connect({ ...address, signal }).on('error', () => {});
  try {
    await SocksClient.createConnection({
      command: 'connect',
      proxy: { type: 5, ...address, userId, password },
      destination: { host, port },
      existing_socket: socket,
    });
    return socket;
  } catch (error) {
    socket.destroy();
    // The library's error holds its options, and so the password.
    throw Object.assign(new Error(messageOf(error)), { code: messageOf(error) });
  }
}
