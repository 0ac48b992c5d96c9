// Every kind of outgoing call, through tinyproxy, to servers with a private CA.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { zipSync } from 'fflate';
import { afterEach, expect, test, vi } from 'vitest';
import { connect as connectToCloud } from '../../src/engine/cloud/api.ts';
import { installFromRelease, releaseAsset } from '../../src/engine/install/release.ts';
import { storedState } from '../../src/engine/stored/read.ts';
import { createEvents } from '../../src/kubernetes/monitoring/events.ts';
import { oidcRoutes } from '../../src/server/auth/oidc.ts';
import { sha256 } from '../../src/support/hash.ts';
import { sendHttp } from '../../src/support/http/client.ts';
import { connect as connectToForge } from '../pull-requests/forge-calls.ts';
import { cloudServer } from '../support/cloud/server.ts';
import { tempDir } from '../support/files.ts';
import { startGitHub } from '../support/forges/github.ts';
import { serve, serveArtifacts, sourceFetcher } from '../support/servers/artifacts.ts';
import { startCollector } from '../support/servers/collector.ts';
import { privateCa, proxied, startProxy } from '../support/servers/proxy.ts';
import { dockerConfig, login, startRegistry } from '../support/servers/registry.ts';
import { s3Credentials, s3Keys, startS3 } from '../support/servers/s3.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';

afterEach(() => vi.unstubAllEnvs());

const files = { 'main.tf': 'main' };
const hostOf = (url) => new URL(url).host;

/** `env` is for the calls that take the engine's environment. `useInProcess` makes it nigari's own. */
async function network() {
  const [proxy, ca] = [await startProxy(), privateCa()];
  const env = { ...proxy.env, SSL_CERT_FILE: ca.file };
  function useInProcess() {
    for (const [name, value] of Object.entries({ ...env, NO_PROXY: '', no_proxy: '' })) vi.stubEnv(name, value);
  }
  const expectTunnelTo = (host) => expect(proxy.requests()).toContain(`CONNECT ${host}`);
  return { proxy, ca, env, useInProcess, expectTunnelTo };
}

test('a run sends its plan webhook, health check, notifications and traces through the proxy', async () => {
  const { proxy, ca, env, expectTunnelTo } = await network();
  const received = {};
  const server = await serve(async (request, response) => {
    received[request.url] = await text(request);
    response.end('{"passed":true}');
  });
  const [policy, slack, hook] = await Promise.all([1, 2, 3].map(() => ca.front(server.host)));
  const collector = await startCollector();
  const traces = await ca.front(hostOf(collector.url));
  const page = proxied(`${server.url}/health`);

  const world = embeddedWorld();
  Object.assign(world.env, env, collector.env, {
    OTEL_EXPORTER_OTLP_ENDPOINT: `https://${traces}`,
    NIGARI_NOTIFY_SLACK_URL: `https://${slack}/slack`,
    NIGARI_NOTIFY_WEBHOOK_URL: `https://${hook}/hook`,
    NIGARI_NOTIFY_WEBHOOK_SECRET: 'key',
  });
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(
    terraform('app', {
      approvePlan: 'auto',
      webhooks: [{ stage: 'post-planning', url: `https://${policy}/policy`, testExpression: '${{ .passed }}' }],
      healthChecks: [{ name: 'page', type: 'http', url: page }],
    }),
  );
  const result = await world.run();
  expect(result.code, result.all).toBe(0);

  expect(received).toMatchObject({
    '/policy': expect.stringContaining('tfplan'),
    '/slack': expect.stringContaining('default/app: applied'),
    '/hook': expect.stringContaining('"event":"applied"'),
  });
  expect(collector.spans).not.toEqual([]);
  for (const host of [policy, slack, hook, traces]) expectTunnelTo(host);
  expect(proxy.requests()).toContain(`GET ${page}`);
  expect(JSON.stringify(server.requests.map(({ headers }) => headers))).not.toContain('proxy-authorization');
});

test('a forge', async () => {
  const { ca, useInProcess, expectTunnelTo } = await network();
  const github = await startGitHub({ pageSize: 100 });
  await github.push('a', { a: '1' });
  const number = await github.open('a');
  const host = await ca.front(hostOf(github.apiUrl));
  useInProcess();
  const forge = connectToForge(github, { apiUrl: `https://${host}` });
  await forge.writeComment(number, 'text');
  expect(await forge.comments(number)).toMatchObject([{ body: 'text', own: true }]);
  expectTunnelTo(host);
});

test('a registry', async () => {
  const { ca, useInProcess, expectTunnelTo } = await network();
  const registry = await startRegistry({ auth: true });
  await registry.push('team/app', 'latest', files);
  const host = await ca.front(registry.host);
  useInProcess();
  const spec = { url: `oci://${host}/team/app`, secret: dockerConfig({ [host]: login }) };
  expect((await sourceFetcher('OCIRepository').fetch(spec)).files).toEqual(files);
  expectTunnelTo(host);
});

test('a bucket as a source, and as the backend of a state', async () => {
  const { ca, env, useInProcess, expectTunnelTo } = await network();
  const s3 = await startS3();
  await s3.put(files);
  const [backend, endpoint] = [await ca.front(s3.endpoint), await ca.front(s3.endpoint)];
  const config = { ...s3Credentials(), bucket: s3.bucketName, key: 'main.tf', endpoint: `https://${backend}` };
  const place = { config, env, workspace: 'default', cwd: tempDir(), signal: new AbortController().signal };
  expect(await storedState('s3', place)).toBe('main');
  expectTunnelTo(backend);

  useInProcess();
  const { fetch } = sourceFetcher('Bucket', { endpoint, bucketName: s3.bucketName });
  expect((await fetch({ secret: s3Keys })).files).toEqual(files);
  expectTunnelTo(endpoint);
});

test("an engine's release and the http backend, by the engine's environment", async () => {
  const { ca, env, expectTunnelTo } = await network();
  const archive = zipSync({ tofu: Buffer.from('binary') });
  const sums = `${sha256(archive)}  ${releaseAsset('tofu', '1.0.0')}\n`;
  const server = await serve(({ url }, response) => response.end(url.endsWith('.zip') ? archive : sums));
  const [mirror, backend] = [await ca.front(server.host), await ca.front(server.host)];
  const file = join(tempDir(), 'tofu');
  const withMirror = { ...env, NIGARI_OPENTOFU_MIRROR: `https://${mirror}` };
  await installFromRelease({ name: 'tofu', version: '1.0.0' }, file, withMirror);
  expect(readFileSync(file, 'utf8')).toBe('binary');
  expectTunnelTo(mirror);

  const place = { config: { address: `https://${backend}` }, env, signal: new AbortController().signal };
  expect(await storedState('http', place)).toBe(sums);
  expectTunnelTo(backend);
});

test("Terraform Cloud, by the engine's environment", async () => {
  const proxy = await startProxy();
  const cloud = await cloudServer({ dir: tempDir(), engine: 'tofu' });
  cloud.hostname = proxied(cloud.hostname);
  cloud.workspace('app');
  const env = { https_proxy: proxy.url, SSL_CERT_DIR: dirname(cloud.caFile) };
  const service = await connectToCloud({ ...cloud, workspace: 'app' }, env, 'plan', {
    signal: new AbortController().signal,
  });
  expect(service.runsRemotely).toBe(true);

  const [content, uploads] = [Buffer.alloc(300_000, 'module'), []];
  await service.upload(
    cloud.sign(({ body }) => void uploads.push(sha256(body))),
    content,
  );
  expect(uploads).toEqual([sha256(content)]);
  expect(new Set(proxy.requests())).toEqual(new Set([`CONNECT ${cloud.hostname}`]));
});

test('an OIDC issuer', async () => {
  const { ca, useInProcess, expectTunnelTo } = await network();
  const server = await serve((_, response) => {
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ issuer, authorization_endpoint: `${issuer}/authorize` }));
  });
  const issuer = `https://${await ca.front(server.host)}`;
  useInProcess();
  const site = { externalUrl: 'https://nigari.test' };
  const routes = oidcRoutes({ issuer, clientId: 'console', scopes: [] }, site, { planKey: () => 'key' }, {});
  expect((await routes.request('/login/oidc')).headers.get('location')).toContain(`${issuer}/authorize?`);
  expectTunnelTo(hostOf(issuer));
});

test("Flux's artifacts and events go through HTTP_PROXY, unless NO_PROXY names their host", async () => {
  const { proxy, useInProcess } = await network();
  const artifact = (await serveArtifacts()).publish(files, 'main');
  const url = proxied(artifact.url);
  const fetch = (spec) => sourceFetcher('Artifact', { ...artifact, url }).fetch(spec);
  const events = await serve((_, response) => response.writeHead(202).end());
  useInProcess();

  vi.stubEnv('NO_PROXY', '.svc, 0.0.0.0/8');
  expect((await fetch({})).files).toEqual(files);
  vi.stubEnv('NO_PROXY', '');
  expect((await fetch({ url: artifact.url })).files).toEqual(files);
  expect(proxy.requests()).toEqual([]);

  expect((await fetch({})).files).toEqual(files);
  const status = { conditions: [{ type: 'Ready', status: 'True', reason: 'NoDrift', message: 'No drift' }] };
  const change = { object: { name: 'app' }, status, facts: { inputs: { state: 'ready' } }, written: true };
  createEvents({ create: async () => {} }, proxied(events.url), expect.unreachable)(change);
  await expect.poll(() => events.requests).toHaveLength(1);
  expect(proxy.requests()).toEqual([`GET ${url}`, `POST ${proxied(events.url)}/`]);
  await expect(fetch({ url: `${url}.gone` })).rejects.toThrow('went through HTTP_PROXY. To go direct, add 0.0.0.0');
});

test('a refused login and an unknown CA are named, and the password is not', async () => {
  const { proxy, ca, env } = await network();
  const server = await serve((_, response) => response.end());
  const [plain, secure] = [new URL(proxied(server.url)), new URL(`https://${await ca.front(server.host)}`)];
  const failureOf = (url, changes) => sendHttp({ url, env: { ...env, ...changes } }).catch(({ message }) => message);
  const anonymous = hostOf(proxy.url);
  const wrong = `http://nigari:wrong@${anonymous}`;

  expect(await failureOf(plain, { HTTP_PROXY: anonymous })).toBe('the proxy in HTTP_PROXY answered 407');
  expect(await failureOf(secure, { HTTPS_PROXY: anonymous })).toBe('the proxy in HTTPS_PROXY answered 407');
  expect(await failureOf(secure, { HTTPS_PROXY: wrong })).toMatch(/^the proxy in HTTPS_PROXY answered 40[17]$/);
  expect(await failureOf(secure, { SSL_CERT_FILE: '' })).toBe('DEPTH_ZERO_SELF_SIGNED_CERT, through HTTPS_PROXY');
  expect(server.requests).toEqual([]);
});
