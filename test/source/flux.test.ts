import { expect, test } from 'vitest';
import { archiveOf, digestOf, serve, serveArtifacts, sourceFetcher } from '../support/servers/artifacts.ts';

const files = { 'app/main.tf': 'main', 'app/code.zip': 'kept' };

async function published() {
  const server = await serveArtifacts();
  const artifact = server.publish(files, 'main@sha1:abc');
  return { ...server, artifact, ...sourceFetcher('Artifact', artifact) };
}

test('downloads an artifact once, and again if the store loses it', async () => {
  const { fetch, requests, emptyStore } = await published();
  expect(await fetch()).toEqual({ revision: 'main@sha1:abc', files });
  expect(await fetch({ revision: 'main@sha1:def' })).toEqual({ revision: 'main@sha1:def', files });
  expect(requests).toHaveLength(1);
  emptyStore();
  expect((await fetch()).files).toEqual(files);
});

test.each(['sha256', 'sha384', 'sha512'])('checks a %s digest before it reads the archive', async (algorithm) => {
  const { fetch, archives, artifact } = await published();
  const digest = digestOf(archives.get(artifact.path), algorithm);
  archives.set(artifact.path, archiveOf({ '../other.tf': '' }));
  await expect(fetch({ digest })).rejects.toThrow(`not ${digest}`);
  archives.set(artifact.path, archiveOf(files));
  expect((await fetch({ digest })).files).toEqual(files);
});

test('says what is wrong with a digest or a URL', async () => {
  const { fetch, artifact } = await published();
  await expect(fetch({ digest: `blake3:${'0'.repeat(64)}` })).rejects.toThrow('--artifact-digest-algo=sha256');
  await expect(fetch({ url: 'artifact.tar.gz' })).rejects.toThrow('not an HTTP URL');
  await expect(fetch({ url: `${artifact.url}?signature=hidden` })).rejects.toThrow(/tar\.gz answered with HTTP 404/);
});

test.each([
  ['too large a download', (response) => response.writeHead(200, { 'content-length': 2 ** 30 }).write('x'), /256 MiB/],
  ['a redirect loop', (response) => response.writeHead(302, { location: '/again' }).end(), /more than 10 times/],
  ['a broken download', (response) => response.write('x', () => response.destroy()), /connection to .* failed/],
])('refuses %s', async (_, answer, message) => {
  const { url } = await serve((_request, response) => answer(response));
  await expect(sourceFetcher('Artifact').fetch({ url, digest: digestOf('') })).rejects.toThrow(message);
});

const stalled = {
  Artifact: (host) => ({ url: `http://${host}`, digest: digestOf('') }),
  OCIRepository: (host) => ({ url: `oci://${host}/app`, insecure: true }),
  Bucket: (host) => ({ endpoint: host, bucketName: 'modules', insecure: true }),
};

test.each(Object.keys(stalled))('%s: a stalled download ends with the reason of the signal', async (kind) => {
  const stop = new AbortController();
  const { host } = await serve((_, response) => response.write('x', () => stop.abort(new Error('shutting down'))));
  await expect(sourceFetcher(kind).fetch(stalled[kind](host), stop.signal)).rejects.toThrow('shutting down');
});

test.each(['OCIRepository', 'Bucket'])('%s: a silent server meets the timeout', async (kind) => {
  const { host } = await serve(() => {});
  await expect(sourceFetcher(kind).fetch({ ...stalled[kind](host), timeout: '50ms' })).rejects.toThrow('raise timeout');
});
