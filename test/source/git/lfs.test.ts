import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import which from 'which';
import { parsePointer } from '../../../src/source/lfs-pointer.ts';
import { tempDir, writeFiles } from '../../support/files.ts';
import { addSubmodule, gitFetcher, recordGit } from '../../support/git/fetcher.ts';
import { gitRepo } from '../../support/git/git.ts';
import { lfsAttributes, oidOf, pointerTo, startLfsGitea } from '../../support/git/lfs.ts';
import { certificate, gitHttpServer, gitSshServer, sshKey } from '../../support/git/servers.ts';

function withLfs(repo) {
  repo.git('lfs', 'install', '--local');
  writeFiles(repo.dir, lfsAttributes);
  return repo;
}

/** Answers the LFS requests of `gitHttpServer`. A file named in `stalled` never arrives. */
const lfsServer =
  (contents, stalled = []) =>
  (request, response) => {
    const origin = `${request.socket.encrypted ? 'https' : 'http'}://${request.headers.host}`;
    const content = contents.find((each) => request.url === `/objects/${oidOf(each)}`);
    if (content && !stalled.includes(content)) response.end(content);
    if (!request.url.endsWith('/objects/batch')) return Boolean(content);
    return json(request).then(({ objects }) => {
      const linked = objects.map((it) => ({ ...it, actions: { download: { href: `${origin}/objects/${it.oid}` } } }));
      response
        .writeHead(200, { 'content-type': 'application/vnd.git-lfs+json' })
        .end(JSON.stringify({ objects: linked }));
    });
  };

test('a pointer is known in each form that git-lfs reads, and nothing else is one', () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), fc.nat(), (content, bytes) => {
      const pointer = pointerTo(content, bytes);
      const extended = pointer.replace('\n', `\next-0-name sha256:${'0'.repeat(64)}\n`);
      for (const text of [pointer, pointer.trim(), `\ufeff${pointer.replaceAll('\n', '\r\n')}`, extended]) {
        expect(parsePointer(Buffer.from(text))).toEqual({ oid: oidOf(content), bytes });
      }
      for (const text of [content, `Example:\n${pointer}`, `${pointer}more`]) {
        expect(parsePointer(Buffer.from(text))).toBeUndefined();
      }
    }),
  );
});

test("files come from a local repository and its submodules, once, whatever the machine's settings", async () => {
  const { root, home, repo, fetch } = gitFetcher();
  const lib = withLfs(gitRepo(join(root, 'lib')));
  withLfs(repo).commit({ 'a b.bin': 'first', 'twin.bin': 'first', 'empty.bin': '' });
  addSubmodule(repo, 'lib', '../lib', lib.commit({ 'in.bin': 'inner' }));
  writeFiles(home, { '.gitconfig': '[lfs]\nfetchexclude = *\n' });
  const expected = { 'a b.bin': 'first', 'twin.bin': 'first', 'empty.bin': '', 'lib/in.bin': 'inner' };
  expect((await fetch({ recurseSubmodules: true })).files).toMatchObject(expected);

  const calls = recordGit();
  repo.git('commit', '--allow-empty', '--message', 'Nothing');
  expect((await fetch({ recurseSubmodules: true })).files).toMatchObject(expected);
  expect(calls().filter((call) => call.includes(' lfs '))).toEqual([]);
});

test('a file that cannot be had is withheld with the reason, and tried again', async () => {
  const { repo, store, fetch } = gitFetcher();
  // Another source's file, which a pointer must not give away.
  store.put(Buffer.from('late'));
  repo.commit({ ...lfsAttributes, 'late.bin': pointerTo('late'), 'huge.bin': pointerTo('huge', 2 ** 40), a: '1' });
  const { tree, files } = await fetch();
  expect(files.a).toBe('1');
  expect(tree.get('late.bin').withheld).toMatch(/could not be fetched: .*git lfs push --all/);
  expect(tree.get('huge.bin').withheld).toMatch(/larger than 256 MiB/);

  const oid = oidOf('late');
  writeFiles(repo.dir, { [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: 'late' });
  const path = process.env.PATH;
  const onlyGit = tempDir();
  symlinkSync(which.sync('git'), join(onlyGit, 'git'));
  vi.stubEnv('PATH', onlyGit);
  expect((await fetch()).tree.get('late.bin').withheld).toMatch(/git-lfs is not on the PATH/);
  vi.stubEnv('PATH', path);
  expect((await fetch()).files['late.bin']).toBe('late');
});

test("files come from a private repository on Gitea, with the source's login or token", async () => {
  const { repo, fetch } = gitFetcher();
  const { url, login, token } = await startLfsGitea();
  const remote = `${url.replace('//', `//${login.username}:${login.password}@`)}/owner/infra.git`;
  repo.commit({});
  repo.git('push', remote, 'main');
  withLfs(repo);
  for (const [content, ending, secret] of [
    ['by login', '.git', login],
    ['by token', '', { password: token }],
  ]) {
    repo.commit({ 'app.bin': content });
    repo.git('push', remote, 'main');
    const { tree, files } = await fetch({ url: `${url}/owner/infra${ending}`, secret, trustHost: false });
    expect(files['app.bin'], tree.get('app.bin').withheld).toBe(content);
  }
});

test('a private CA, a client certificate and a bearer token serve for LFS too, and ignored files are not asked for', async () => {
  const { root, repo, fetch } = gitFetcher();
  const [own, client] = [certificate(), certificate()];
  const tls = { ...own, ca: client.cert, requestCert: true };
  const server = await gitHttpServer(root, { tls, intercept: lfsServer(['wanted', 'ignored']) });
  repo.commit({ ...lfsAttributes, 'a.bin': pointerTo('wanted'), 'b.bin': pointerTo('ignored') });
  const secret = { 'ca.crt': own.cert, 'tls.crt': client.cert, 'tls.key': client.key, bearerToken: 'token' };
  const { tree, files } = await fetch({ url: `${server.url}/repo`, secret, ignore: 'b.bin', trustHost: false });
  expect(files['a.bin'], tree.get('a.bin').withheld).toBe('wanted');
  expect(server.requests.find(({ url }) => url.endsWith('/batch')).authorization).toBe('Bearer token');
  expect(server.requests.filter(({ url }) => url.includes(oidOf('ignored')))).toEqual([]);
});

test("the server in .lfsconfig gets no credentials of another's, and may not be a local folder", async () => {
  const { root, repo, fetch } = gitFetcher();
  const server = await gitHttpServer(root, { authorization: 'Bearer secret-token' });
  const elsewhere = await gitHttpServer(root, { intercept: lfsServer(['far']) });
  const source = { url: `${server.url}/repo`, secret: { bearerToken: 'secret-token' }, trustHost: false };
  const config = (url) => ({ '.lfsconfig': `[lfs]\nurl = ${url}\n` });
  repo.commit({ ...lfsAttributes, ...config(repo.url), 'a.bin': pointerTo('far') });
  expect((await fetch(source)).tree.get('a.bin').withheld).toMatch(/\.lfsconfig names a local folder/);
  repo.commit(config(`${elsewhere.url}/lfs`));
  expect((await fetch(source)).files['a.bin']).toBe('far');
  expect(elsewhere.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
});

test("over SSH, the source's key asks the server where the files are", async () => {
  const { root, repo, fetch } = gitFetcher();
  const { url } = await gitHttpServer(root, { intercept: lfsServer(['far']) });
  const bin = tempDir();
  writeFileSync(join(bin, 'git-lfs-authenticate'), `#!/bin/sh\necho '{"href":"${url}/lfs"}'\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  const key = sshKey();
  const server = await gitSshServer([key]);
  repo.commit({ ...lfsAttributes, 'a.bin': pointerTo('far') });
  const secret = { identity: key.identity, known_hosts: server.knownHosts };
  expect((await fetch({ url: server.url + repo.dir, secret, trustHost: false })).files['a.bin']).toBe('far');
});

test('a download that stalls does not fail the fetch', async () => {
  const { root, repo, fetch } = gitFetcher();
  const server = await gitHttpServer(root, { intercept: lfsServer(['slow'], ['slow']) });
  repo.commit({ ...lfsAttributes, 'slow.bin': pointerTo('slow'), a: '1' });
  const { tree, files } = await fetch({ url: `${server.url}/repo`, timeoutMs: 8000 });
  expect(files.a).toBe('1');
  expect(tree.get('slow.bin').withheld).toMatch(/git-lfs timed out .* raise timeout/);
});
