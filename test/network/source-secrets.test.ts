// A source's own proxy and certificates, with tinyproxy and microsocks.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { gitFetcher } from '../support/git/fetcher.ts';
import { certificate, gitHttpServer, gitSshServer, sshKey } from '../support/git/servers.ts';
import { sourceFetcher } from '../support/servers/artifacts.ts';
import { privateCa, proxied, startProxy, startSocksProxy } from '../support/servers/proxy.ts';
import { dockerConfig, login, startRegistry } from '../support/servers/registry.ts';
import { s3Keys, startS3 } from '../support/servers/s3.ts';

afterEach(() => vi.unstubAllEnvs());

const files = { 'main.tf': 'main' };

/** Each returns a function that fetches `files` from behind `front`. */
const servers = {
  async OCIRepository(front) {
    const registry = await startRegistry({ auth: true });
    await registry.push('app', 'latest', files);
    const host = await front(registry.host);
    return sourceFetcher('OCIRepository', { url: `oci://${host}/app`, secret: dockerConfig({ [host]: login }) }).fetch;
  },
  async Bucket(front) {
    const { endpoint, bucketName, put } = await startS3();
    await put(files);
    return sourceFetcher('Bucket', { endpoint: await front(endpoint), bucketName, secret: s3Keys }).fetch;
  },
  async GitRepository(front) {
    const { repo, root } = gitFetcher();
    repo.commit(files);
    const host = await front(new URL((await gitHttpServer(root)).url).host);
    const { fetch } = sourceFetcher('GitRepository', { url: `https://${host}/repo/.git` });
    // As in Flux, Git takes its certificates from secretRef.
    return ({ certSecret, ...rest } = {}) => fetch({ secret: certSecret, ...rest });
  },
};

test.each(Object.keys(servers))('%s: a private CA, a client certificate and both kinds of proxy', async (kind) => {
  const [ca, client] = [privateCa(), certificate()];
  const fetch = await servers[kind]((host) => ca.front(host, { requestCert: true, ca: client.cert }));
  const certSecret = { 'ca.crt': ca.certificate, 'tls.crt': client.cert, 'tls.key': client.key };
  await expect(fetch()).rejects.toThrow(/is not trusted.*certSecretRef|Put the server's CA in ca.crt/);
  await expect(fetch({ certSecret: { 'ca.crt': ca.certificate } })).rejects.toThrow('client certificate');
  expect((await fetch({ certSecret })).files).toEqual(files);

  for (const name of ['NO_PROXY', 'no_proxy']) vi.stubEnv(name, '*');
  for (const proxy of [await startProxy(), await startSocksProxy()]) {
    expect((await fetch({ certSecret, proxySecret: proxy.secret })).files).toEqual(files);
    await expect.poll(() => proxy.requests().join()).toContain('0.0.0.0:');
    const proxySecret = { ...proxy.secret, password: 'outdated-password' };
    const { message } = await fetch({ certSecret, proxySecret }).then(expect.unreachable, (error) => error);
    expect(message).toMatch(/proxy/i);
    expect(message).not.toContain('outdated-password');
  }
});

test("plain HTTP goes through the proxy too, and the machine's credential helper never sees its password", async () => {
  const { repo, root, home, fetch } = gitFetcher();
  repo.commit(files);
  const [server, proxy] = [await gitHttpServer(root), await startProxy()];
  const url = proxied(`${server.url}/repo/.git`);
  writeFiles(home, { '.gitconfig': `[credential]\nhelper = store\n[http "${url}"]\nproxy = ""\n` });
  expect((await fetch({ url, proxy: new URL(proxy.url) })).files).toEqual(files);
  expect(proxy.requests()[0]).toContain(`GET ${url}`);
  expect(existsSync(join(home, '.git-credentials'))).toBe(false);
});

test('SSH goes through a SOCKS5 proxy, and through no other kind', async () => {
  const { repo } = gitFetcher();
  repo.commit(files);
  const key = sshKey();
  const [server, proxy] = [await gitSshServer([key]), await startSocksProxy()];
  const secret = { identity: key.identity, known_hosts: server.knownHosts };
  const { fetch } = sourceFetcher('GitRepository', { url: server.url + repo.dir, secret });
  expect((await fetch({ proxySecret: proxy.secret })).files).toEqual(files);
  await expect.poll(() => proxy.requests()).toContain(`127.0.0.1:${new URL(server.url).port}`);
  await expect(fetch({ proxySecret: { ...proxy.secret, password: 'outdated' } })).rejects.toThrow(
    'The proxy in proxySecretRef did not connect to 127.0.0.1: Socks5 Authentication failed.',
  );
  const address = proxy.secret.address.replace('socks5', 'http');
  await expect(fetch({ proxySecret: { address } })).rejects.toThrow('SSH needs a socks5:// address');
});
