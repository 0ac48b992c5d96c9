import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../support/files.ts';
import { archiveOf, digestOf, serve, sourceFetcher } from '../support/servers/artifacts.ts';
import { basicLogin, dockerConfig, inFrontOf, login, startRegistry } from '../support/servers/registry.ts';
import { toolBin } from '../support/tools.ts';

const files = { 'main.tf': 'main' };
const fetcherAt = ({ host }) => sourceFetcher('OCIRepository', { url: `oci://${host}/team/app`, insecure: true });

async function registryWithApp(options?) {
  const registry = await startRegistry(options);
  return { ...registry, digest: await registry.push('team/app', 'latest', files) };
}

test('fetches a folder that oras pushed', async () => {
  const registry = await startRegistry();
  const dir = tempDir();
  writeFiles(dir, { 'app/main.tf': 'main' });
  const args = ['push', '--plain-http', '--format=json', `${registry.host}/team/app:latest`, 'app'];
  const { digest } = JSON.parse(execFileSync(join(toolBin('oci'), 'oras'), args, { cwd: dir, env: { HOME: dir } }));
  expect(await fetcherAt(registry).fetch()).toEqual({ revision: `latest@${digest}`, files: { 'app/main.tf': 'main' } });
});

test('digest wins over semver, and semver over tag', async () => {
  const registry = await startRegistry();
  const digests = {};
  for (const tag of ['1.2.0', 'v1.10.0', '1.11.0-rc.1', '1.11.0-test.1', '2.0.0']) {
    digests[tag] = await registry.push('team/app', tag, { tag });
  }
  const { fetch } = fetcherAt(registry);
  const at = (tag) => ({ revision: `${tag}@${digests[tag]}`, files: { tag } });
  expect(await fetch({ ref: { tag: '2.0.0' } })).toEqual(at('2.0.0'));
  expect(await fetch({ ref: { tag: '2.0.0', semver: '1.x' } })).toEqual(at('v1.10.0'));
  expect(await fetch({ ref: { semver: '>=1.0.0-0', semverFilter: '-rc' } })).toEqual(at('1.11.0-rc.1'));
  const digest = digests['1.2.0'];
  expect(await fetch({ ref: { semver: '1.x', digest } })).toEqual({ revision: digest, files: { tag: '1.2.0' } });

  await expect(fetch()).rejects.toThrow('has no tag latest');
  await expect(fetch({ ref: { semver: '3.x' } })).rejects.toThrow('No tag matches');
  await expect(fetch({ ref: { tag: '../other' } })).rejects.toThrow('is not a tag');
  await expect(fetch({ ref: { digest: 'sha256:abc' } })).rejects.toThrow('all 64 digits');
  await expect(fetch({ insecure: false })).rejects.toThrow('insecure: true');
});

test('an unchanged tag costs one request; a moved tag or an emptied store is fetched again', async () => {
  const registry = await registryWithApp();
  const front = await inFrontOf(registry.host);
  const { fetch, emptyStore } = fetcherAt(front);
  const first = await fetch();
  front.requests.length = 0;
  expect(await fetch()).toEqual(first);
  expect(front.requests.map(({ url }) => url)).toEqual(['/v2/team/app/manifests/latest']);
  emptyStore();
  expect(await fetch()).toEqual(first);
  const digest = await registry.push('team/app', 'latest', { 'new.tf': '' });
  expect(await fetch()).toEqual({ revision: `latest@${digest}`, files: { 'new.tf': '' } });
});

test('selects a layer, and leaves out ignored files unless it is copied', async () => {
  const registry = await startRegistry();
  const all = { ...files, 'code.zip': '', 'notes.md': '' };
  const own = { 'a/.sourceignore': '*.md', 'a/notes.md': '', 'notes.md': '' };
  const layers = { 'x/all': archiveOf(all), 'x/own': archiveOf(own), 'x/text': Buffer.from('text') };
  const manifest = await registry.pushLayers('team/app', 'latest', layers);
  const { fetch } = fetcherAt(registry);
  const paths = async (spec) => Object.keys((await fetch(spec)).files);
  expect(await paths({})).toEqual(['main.tf', 'code.zip', 'notes.md']);
  expect(await paths({ ignore: '*.md' })).toEqual(['main.tf', 'code.zip']);
  expect(await paths({ ignore: '*.md', layerSelector: { operation: 'copy' } })).toEqual(Object.keys(all));
  expect(await paths({ layerSelector: { mediaType: 'x/own' } })).toEqual(['a/.sourceignore', 'notes.md']);
  await expect(paths({ layerSelector: { mediaType: 'x/text' } })).rejects.toThrow('not a readable tar.gz');
  await expect(paths({ layerSelector: { mediaType: 'x/none' } })).rejects.toThrow('"x/all", "x/own", "x/text"');

  const other = await registry.pushLayers('team/app', 'arm', { 'x/all': archiveOf(own) });
  const on = (architecture, entry) => ({ ...entry, platform: { os: 'linux', architecture } });
  const manifests = [on('arm64', other), on('amd64', manifest)];
  const mediaType = 'application/vnd.oci.image.index.v1+json';
  const index = await registry.pushManifest('team/app', 'index', { mediaType, manifests });
  expect(await fetch({ ref: { tag: 'index' } })).toMatchObject({ revision: `index@${index.digest}`, files });
});

test('signs in with a password, which the cache does not stand in for', async () => {
  const registry = await registryWithApp({ auth: true });
  const { fetch } = fetcherAt(registry);
  const as = (entry) => fetch({ secret: dockerConfig({ [registry.host]: entry }) });
  expect((await as(login)).files).toEqual(files);
  expect((await as({ auth: basicLogin.slice('Basic '.length) })).files).toEqual(files);
  await expect(as({ ...login, password: 'wrong' })).rejects.toThrow('the login in secretRef');
  await expect(fetch({ ref: { digest: registry.digest } })).rejects.toThrow('name a Secret');
});

test('trades the password for a token, and gives neither to the host that serves layers', async () => {
  const registry = await registryWithApp();
  const storage = await inFrontOf(registry.host);
  let open = false;
  const tokens = await serve(({ headers }, response) => {
    if (open) response.end('{"access_token":"granted"}');
    else response.writeHead(headers.authorization === basicLogin ? 200 : 401).end('{"token":"granted"}');
  });
  const front = await inFrontOf(registry.host, ({ url, headers }, response) => {
    const challenge = { 'www-authenticate': `Bearer realm="${tokens.url}/token",service="test"` };
    if (headers.authorization !== 'Bearer granted') return response.writeHead(401, challenge).end();
    return url.includes('/blobs/') && response.writeHead(307, { location: storage.url + url }).end();
  });
  const { fetch } = fetcherAt(front);
  expect((await fetch({ secret: dockerConfig({ [front.host]: login }) })).files).toEqual(files);
  const asked = tokens.requests.map(({ url }) => decodeURIComponent(url));
  expect(asked).toEqual(['/token?service=test&scope=repository:team/app:pull']);
  expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);

  await expect(fetch()).rejects.toThrow('denied access');
  open = true;
  expect((await fetch()).files).toEqual(files);
});

test('answers no challenge from a host that it was redirected to, and follows no link to one', async () => {
  const other = await serve((_, response) =>
    response.writeHead(401, { 'www-authenticate': `Bearer realm="${other.url}/token"` }).end(),
  );
  const front = await serve(({ url }, response) => {
    if (url.includes('/tags/')) response.writeHead(200, { link: `<${other.url}/next>; rel="next"` }).end('{}');
    else response.writeHead(307, { location: `${other.url}/moved` }).end();
  });
  const { fetch } = fetcherAt(front);
  const secret = dockerConfig({ [front.host]: login });
  await expect(fetch({ secret })).rejects.toThrow('denied access');
  await expect(fetch({ secret, ref: { semver: '*' } })).rejects.toThrow('links to another host');
  expect(other.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([['/moved', undefined]]);
});

test('reads every page of tags', async () => {
  const registry = await startRegistry();
  const digest = await registry.push('team/app', '1.3.0', files);
  const front = await inFrontOf(registry.host, ({ url }, response) => {
    if (!url.includes('/tags/')) return;
    const page = Number(/last=(\d)/.exec(url)?.[1] ?? 0) + 1;
    const headers = page < 3 ? { link: `</v2/team/app/tags/list?last=${page}>; rel="next"` } : {};
    return response.writeHead(200, headers).end(JSON.stringify({ tags: [`1.${page}.0`] }));
  });
  expect((await fetcherAt(front).fetch({ ref: { semver: '1.x' } })).revision).toBe(`1.3.0@${digest}`);
});

test('refuses a manifest or a layer that does not match its digest', async () => {
  const registry = await registryWithApp();
  const forged = archiveOf({ 'main.tf': 'forged' });
  let part = '/blobs/';
  const front = await inFrontOf(
    registry.host,
    ({ url }, response) =>
      url.includes(part) && response.writeHead(200, { 'docker-content-digest': digestOf(url) }).end(forged),
  );
  const { fetch } = fetcherAt(front);
  await expect(fetch()).rejects.toThrow('The digest of a layer');
  part = '/manifests/';
  await expect(fetch()).rejects.toThrow('The digest of the manifest latest');
  await expect(fetch({ ref: { digest: registry.digest } })).rejects.toThrow(`not ${registry.digest}`);
});
