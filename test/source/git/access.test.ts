import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { tempDir, writeFiles } from '../../support/files.ts';
import { addSubmodule, gitFetcher, recordGit } from '../../support/git/fetcher.ts';
import { gitRepo } from '../../support/git/git.ts';
import { certificate, gitHttpServer, gitSshServer, sshKey } from '../../support/git/servers.ts';

const login = { username: 'alice', password: `s3cret/p@ss $'\\n` };
const basic = `Basic ${btoa(`${login.username}:${login.password}`)}`;
const files = { a: '1' };

async function overHttp(options = {}) {
  const fixture = gitFetcher();
  fixture.repo.commit(files);
  const server = await gitHttpServer(fixture.root, options);
  const url = `${server.url}/repo`;
  const fetch = (fields, signal) => fixture.fetch({ url, trustHost: false, ...fields }, signal);
  return { ...fixture, server, url, fetch };
}

const everythingIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((name) => statSync(join(dir, name)).isFile())
    .map((name) => readFileSync(join(dir, name), 'latin1'));

describe('http', () => {
  test('a login from the Secret or the URL works, and is in no argument, cache file or error', async () => {
    const tls = certificate();
    const { url, cacheDir, fetch } = await overHttp({ tls, authorization: basic });
    const calls = recordGit();
    const trust = { 'ca.crt': tls.cert };
    const embedded = url.replace('//', `//alice:${encodeURIComponent(login.password)}@`);
    expect((await fetch({ secret: { ...trust, ...login } })).files).toEqual(files);
    expect((await fetch({ url: embedded, secret: { caFile: tls.cert }, ignore: 'x' })).files).toEqual(files);
    const wrong = await fetch({ url: embedded.replace('s3cret', 's3cret2'), secret: trust }).catch((error) => error);
    expect(wrong.message).toMatch(/Authentication failed.*Put a username and password/);
    await expect(fetch({ secret: trust })).rejects.toThrow(/Put a username and password/);
    await expect(fetch({ secret: login })).rejects.toThrow(/Put the server's CA in ca.crt/);
    expect([wrong.message, ...calls(), ...everythingIn(cacheDir)].join()).not.toMatch(/s3cret|alice/);
  });

  test('a bearer token works, and is masked if the server echoes it', async () => {
    const intercept = (request, response) =>
      request.url.startsWith('/echo') &&
      response.writeHead(403, { 'content-type': 'text/plain' }).end(request.headers.authorization);
    const { server, fetch } = await overHttp({ authorization: 'Bearer t0ken', intercept });
    const secret = { bearerToken: 't0ken\n' };
    expect((await fetch({ secret })).files).toEqual(files);
    await expect(fetch({ secret, url: `${server.url}/echo` })).rejects.toThrow('Bearer ***');
    await expect(fetch({ secret: { bearerToken: 'a\nb' } })).rejects.toThrow(/line break/);
  });

  test('a client certificate works, and its key is gone afterwards', async () => {
    const [tls, client] = [certificate(), certificate()];
    const { fetch } = await overHttp({ tls: { ...tls, ca: client.cert, requestCert: true } });
    const temp = tempDir();
    vi.stubEnv('TMPDIR', temp);
    const secret = { 'ca.crt': tls.cert, 'tls.crt': client.cert };
    expect((await fetch({ secret: { ...secret, 'tls.key': client.key } })).files).toEqual(files);
    await expect(fetch({ secret })).rejects.toThrow(/Give both/);
    await expect(fetch({ secret: { 'ca.crt': tls.cert } })).rejects.toThrow(/Cannot fetch/);
    expect(readdirSync(temp)).toEqual([]);
  });

  test("the machine's credentials are used only with trust, and never store a Secret's", async () => {
    const { server, home, fetch } = await overHttp({ authorization: `Basic ${btoa('bob:pw')}` });
    const secret = { username: 'bob', password: 'pw' };
    writeFiles(home, { '.gitconfig': '[credential]\nhelper = store\n' });
    await fetch({ trustHost: true, secret });
    expect(readdirSync(home)).toEqual(['.gitconfig']);
    writeFiles(home, { '.git-credentials': `${server.url.replace('//', '//bob:pw@')}\n` });
    expect((await fetch({ trustHost: true })).files).toEqual(files);
    writeFiles(home, { '.netrc': 'machine 127.0.0.1 login bob password pw\n' });
    await expect(fetch()).rejects.toThrow(/Put a username and password/);
  });

  test('credentials do not follow a redirect to another server', async () => {
    const { server: elsewhere, root, fetch } = await overHttp({ authorization: basic });
    const intercept = (request, response) => response.writeHead(302, { location: elsewhere.url + request.url }).end();
    const url = `${(await gitHttpServer(root, { intercept })).url}/repo`;
    await expect(fetch({ url, secret: login })).rejects.toThrow(/Cannot fetch/);
    await expect(fetch({ url, secret: { bearerToken: 't0ken' } })).rejects.toThrow(/Set url to the final address/);
    expect(new Set(elsewhere.requests.map((request) => request.authorization))).toEqual(new Set([undefined]));
  });

  test('submodules get credentials only on the same server, and may not be local', async () => {
    const { root, repo, fetch } = await overHttp({ authorization: basic });
    const lib = gitRepo(join(root, 'lib'));
    const commit = lib.commit({ b: '2' });
    const elsewhere = await gitHttpServer(root, { authorization: basic });
    const fields = { secret: login, recurseSubmodules: true };
    addSubmodule(repo, 'lib', '../lib', commit);
    expect((await fetch(fields)).files).toMatchObject({ ...files, 'lib/b': '2' });
    addSubmodule(repo, 'lib', `${elsewhere.url}/lib`, commit);
    await expect(fetch(fields)).rejects.toThrow(/^Submodule lib: Cannot fetch/);
    expect(new Set(elsewhere.requests.map((request) => request.authorization))).toEqual(new Set([undefined]));
    addSubmodule(repo, 'lib', lib.url, commit);
    await expect(fetch({ ...fields, trustHost: true })).rejects.toThrow(/Only a local repository/);
  });

  test('a server that gives only the tips of its refs still yields older commits', async () => {
    const { repo, fetch } = await overHttp({ oldProtocol: true });
    const commit = repo.git('rev-parse', 'HEAD');
    repo.git('tag', '-a', '-m', 'release', 'v1');
    repo.commit({ a: '2' });
    for (const ref of [{ commit }, { tag: 'v1' }]) {
      expect((await fetch()).files).toEqual({ a: '2' });
      expect((await fetch({ ref })).files).toEqual(files);
    }
  });

  test('a silent server times out, and an abort ends the connection', async () => {
    const { root, fetch } = await overHttp({ intercept: () => true });
    await expect(fetch({ timeoutMs: 100 })).rejects.toThrow(/timed out after 0.1s.*raise timeout/);

    const controller = new AbortController();
    let socket = null;
    const intercept = (request) => {
      socket = request.socket;
      controller.abort(new Error('stopping'));
      return true;
    };
    const url = `${(await gitHttpServer(root, { intercept })).url}/repo`;
    await expect(fetch({ url }, controller.signal)).rejects.toThrow('stopping');
    await expect.poll(() => socket.destroyed).toBe(true);
  });
});

describe('ssh', () => {
  async function overSsh(key) {
    const { repo, fetch } = gitFetcher();
    repo.commit(files);
    const server = await gitSshServer([key]);
    const url = server.url + repo.dir;
    const secret = { identity: key.identity.toString().trim(), known_hosts: server.knownHosts };
    return { server, fetch: (more) => fetch({ url, trustHost: false, secret: { ...secret, ...more } }) };
  }

  test('both the key and the host key must be right', async () => {
    const { server, fetch } = await overSsh(sshKey());
    const stranger = sshKey();
    expect((await fetch()).files).toEqual(files);
    await expect(fetch({ identity: stranger.identity })).rejects.toThrow(/Permission denied.*Put a private key/);
    for (const host of [server.host, 'other.invalid']) {
      await expect(fetch({ known_hosts: `${host} ${stranger.publicKey}` })).rejects.toThrow(/current host key/);
    }
    await expect(fetch({ known_hosts: '' })).rejects.toThrow(/SSH needs identity and known_hosts/);
  });

  test('password is the passphrase', async () => {
    const { fetch } = await overSsh(sshKey(login.password));
    expect((await fetch({ password: login.password })).files).toEqual(files);
    await expect(fetch({ password: 'wrong' })).rejects.toThrow(/its passphrase in password/);
    await expect(fetch()).rejects.toThrow(/its passphrase in password/);
  });

  test("with trust and no Secret, the machine's own ssh set-up is used", async () => {
    const { repo, home, fetch } = gitFetcher();
    repo.commit(files);
    const key = sshKey();
    const server = await gitSshServer([key]);
    writeFiles(home, { known_hosts: server.knownHosts });
    const options = `-i ${key.file} -o IdentityAgent=none -o UserKnownHostsFile=${home}/known_hosts`;
    vi.stubEnv('GIT_SSH_COMMAND', `ssh -F /dev/null ${options}`);
    expect((await fetch({ url: server.url + repo.dir })).files).toEqual(files);
  });
});
