// Archives, and servers that hand them out.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { Header, Pax } from 'tar';
import { onTestFinished } from 'vitest';
import { openContentStore } from '../../../src/source/content-store.ts';
import { fetchSource } from '../../../src/source/fetch/fetch.ts';
import { tempDir } from '../files.ts';

export const digestOf = (bytes, algorithm = 'sha256') =>
  `${algorithm}:${createHash(algorithm).update(bytes).digest('hex')}`;

/** A tar with exactly these entries, however wrong. Each has a `path`, and may have `content` and header fields. */
export function tarOf(entries) {
  const blocks = entries.flatMap(({ content = '', ...fields }) => {
    const body = Buffer.from(content);
    // A long path goes into the extended header anyway, and the search for a place to split it takes seconds.
    const path = fields.path.slice(0, 300);
    const header = new Header({ type: 'File', mode: 0o644, mtime: new Date(0), size: body.length, ...fields, path });
    const long = header.encode() ? [new Pax({ path: fields.path, linkpath: fields.linkpath }).encode()] : [];
    return [...long, header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

/** A tar.gz of files by path. */
export const archiveOf = (files) =>
  gzipSync(tarOf(Object.entries(files).map(([path, content]) => ({ path, content }))));

/** An HTTP server on loopback until the test ends. `requests` holds each request that it got. */
export async function serve(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, requests, server };
}

/** Starts a server program until the test ends, and returns the host and port that `listening` finds in its output. */
export function startServer(program, args, env, listening) {
  const child = spawn(program, args, { env: { HOME: tempDir(), ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = new Promise((resolve) => child.on('close', resolve));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await closed;
  });
  return new Promise((resolve, reject) => {
    let output = '';
    const look = (chunk) => {
      output = output.slice(-4000) + chunk;
      const host = listening.exec(output)?.[1];
      if (host) resolve(host);
    };
    child.stdout.on('data', look);
    child.stderr.on('data', look);
    child.on('error', reject);
    closed.then(() => reject(new Error(`${program} ended:\n${output}`)));
  });
}

/** Stands in for the file server of Flux's source-controller. `publish` returns a source's `status.artifact`. */
export async function serveArtifacts() {
  const archives = new Map();
  const { url, requests } = await serve((request, response) => {
    const archive = archives.get(request.url.slice(1));
    response.writeHead(archive ? 200 : 404).end(archive);
  });
  function publishArchive(archive, revision) {
    const digest = digestOf(archive);
    const path = `artifacts/${digest.slice('sha256:'.length)}.tar.gz`;
    archives.set(path, archive);
    const lastUpdateTime = new Date().toISOString().replace(/\.\d+/, '');
    return { url: `${url}/${path}`, digest, revision, path, lastUpdateTime };
  }
  const publish = (files, revision) => publishArchive(archiveOf(files), revision);
  return { publish, publishArchive, archives, requests };
}

/** A store and a cache, and `fetch`, which returns the revision and each file's text. */
export function sourceFetcher(kind, defaults = {}) {
  const cacheDir = tempDir();
  const store = openContentStore(tempDir());
  async function fetch(fields = {}, signal = new AbortController().signal) {
    const { secret, certSecret, proxySecret, verifySecret, ...spec } = { ...defaults, ...fields };
    const secrets = Object.entries({ secret, certSecret, proxySecret, verifySecret }).map(([role, texts]) => [
      role,
      texts && Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text)])),
    ]);
    const options = { ...Object.fromEntries(secrets), trustHost: false, cacheDir, store, signal };
    const { revision, tree } = await fetchSource({ kind, spec }, options);
    const files = Object.fromEntries([...tree].map(([path, { hash }]) => [path, store.read(hash).toString()]));
    return { revision, files };
  }
  return { fetch, cacheDir, emptyStore: () => store.collect([], Number.POSITIVE_INFINITY) };
}
