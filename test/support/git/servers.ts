import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { tempDir, writeFiles } from '../files.ts';
import { toolBin } from '../tools.ts';
import { isolatedGitEnv } from './git.ts';

/** Listens on a free loopback port until the test ends, and returns the port. */
export async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return server.address().port;
}

/** A self-signed certificate for 127.0.0.1 and 0.0.0.0, which is its own CA. */
export function certificate() {
  const dir = tempDir();
  const args = 'req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key -out cert -subj /CN=127.0.0.1'.split(' ');
  execFileSync(join(toolBin('ssh'), 'openssl'), [...args, '-addext', 'subjectAltName=IP:127.0.0.1,IP:0.0.0.0'], {
    cwd: dir,
    stdio: 'pipe',
  });
  return { key: readFileSync(join(dir, 'key')), cert: readFileSync(join(dir, 'cert')) };
}

/**
 * Serves the repositories below `root` with `git http-backend`. Options: `tls` (as for node:https), `authorization`
 * (the header to demand), `oldProtocol`, and `intercept(request, response)`, which returns true to take a request over.
 */
export async function gitHttpServer(root, { tls, authorization, oldProtocol, intercept } = {}) {
  const requests = [];
  function handle(request, response) {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    if (intercept?.(request, response)) return;
    if (authorization && request.headers.authorization !== authorization) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    } else {
      runBackend(root, request, response, oldProtocol ? '' : request.headers['git-protocol']);
    }
  }
  const port = await listen(tls ? createHttpsServer(tls, handle) : createHttpServer(handle));
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, requests };
}

async function runBackend(root, request, response, protocol) {
  const [path, query = ''] = request.url.split('?');
  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      ...isolatedGitEnv,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: protocol,
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    },
  });
  request.pipe(backend.stdin.on('error', () => {}));
  request.on('error', () => backend.kill());
  const output = Buffer.concat(await backend.stdout.toArray());
  const end = output.indexOf('\r\n\r\n');
  if (end === -1) return response.destroy();
  const lines = output.toString('latin1', 0, end).split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
}

export function sshKey(passphrase = '') {
  const file = join(tempDir(), 'key');
  execFileSync(join(toolBin('ssh'), 'ssh-keygen'), ['-q', '-t', 'ed25519', '-a', '1', '-N', passphrase, '-f', file]);
  return { file, identity: readFileSync(file), publicKey: readFileSync(`${file}.pub`, 'utf8') };
}

/** A real sshd that lets the given keys in. Append a repository's absolute path to `url`. */
export async function gitSshServer(keys) {
  const dir = tempDir();
  const hostKey = sshKey();
  writeFiles(dir, {
    authorized_keys: keys.map((key) => key.publicKey).join(''),
    sshd_config: [
      `HostKey ${hostKey.file}`,
      `AuthorizedKeysFile ${dir}/authorized_keys`,
      'StrictModes no',
      'PasswordAuthentication no',
      'KbdInteractiveAuthentication no',
      'DisableForwarding yes',
      'PermitUserRC no',
      'AcceptEnv GIT_PROTOCOL',
      `SetEnv "PATH=${process.env.PATH}"`,
    ].join('\n'),
  });
  // In inetd mode each sshd ends with its connection, and the port is known before any starts.
  const { user, launcher } = sshAccount(dir);
  const [command, ...args] = [...launcher, join(toolBin('ssh'), 'sshd'), '-f', join(dir, 'sshd_config')];
  execFileSync(command, [...args, '-t'], { stdio: 'pipe' });
  const port = await listen(
    createTcpServer({ pauseOnConnect: true }, (socket) => {
      const sshd = spawn(command, [...args, '-i', '-E', join(dir, 'log')], { stdio: [socket, socket, 'inherit'] });
      sshd.on('exit', () => socket.destroy());
    }),
  );
  const host = `[127.0.0.1]:${port}`;
  return { url: `ssh://${user}@127.0.0.1:${port}`, host, knownHosts: `${host} ${hostKey.publicKey}` };
}

/**
 * Under root, sshd needs a system account and a folder that tests should not create. There it runs as an ordinary user
 * instead, who exists only in a user namespace of its own.
 */
function sshAccount(dir) {
  const { uid, username } = userInfo();
  if (uid !== 0) return { user: username, launcher: [] };
  writeFiles(dir, { passwd: `git:x:1000:1000::${dir}:/bin/sh\n` });
  const script = 'mount --bind "$0" /etc/passwd && exec unshare --map-user=1000 --map-group=1000 "$@"';
  return { user: 'git', launcher: ['unshare', '--map-root-user', '--mount', 'sh', '-c', script, join(dir, 'passwd')] };
}
