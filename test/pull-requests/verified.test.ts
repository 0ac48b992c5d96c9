// What a preview gets of a source with `verify`, `include` and `sparseCheckout`.
import { expect, test, vi } from 'vitest';
import { createCommits } from '../../src/pull-requests/commits.ts';
import { storedSnapshot } from '../../src/source/snapshot.ts';
import { gitFetcher } from '../support/git/fetcher.ts';
import { checkers, sshSigner } from '../support/git/signers.ts';

function comparing() {
  const { repo, store, cacheDir } = gitFetcher();
  vi.stubEnv('PATH', `${checkers}:${process.env.PATH}`);
  const given = { key: '', included: '' };
  const data = async () => ({ data: { 'team.sshpub': btoa(given.key) } });
  async function resolve() {
    const tree = new Map([['main.tf', { kind: 'file', hash: store.put(Buffer.from(given.included)) }]]);
    return { state: 'ready', snapshot: storedSnapshot(store, '', store.putTree(tree)) };
  }
  const home = { objects: { data }, sources: { store, cacheDir, trustHost: true, resolve } };
  const compare = createCommits(home, {}, new AbortController().signal);
  const source = { namespace: 'default', name: 'repo' };
  return {
    repo,
    given,
    compare: (git, base, head) =>
      compare({ source, git: { url: repo.url, ...git } }, { head, headRef: 'refs/pull/1/head' }, base),
  };
}

test.each(['HEAD', 'Tag'])("in mode %s, a pull request's head needs a signature by today's keys", async (mode) => {
  const { repo, given, compare } = comparing();
  const [ada, bob] = [sshSigner(), sshSigner()];
  const git = { ref: { tag: 'v1' }, verify: { mode, secretRef: { name: 'keys' } } };
  given.key = ada.publicKey;
  const [base, unsigned, signed] = [repo.commit({}), repo.commit({ a: '' }), ada.commit(repo, { b: '' })];
  await expect(compare(git, base, unsigned)).rejects.toThrow(`commit ${unsigned} is not signed`);
  const comparison = await compare(git, base, signed);
  expect(comparison.paths).toEqual(['a', 'b']);
  await expect(comparison.verifyBase()).rejects.toThrow(`commit ${base} is not signed`);
  given.key = bob.publicKey;
  await expect(compare(git, base, signed)).rejects.toThrow('which is not trusted');
});

test('both sides get the included files of today, and only the sparse folders', async () => {
  const { repo, given, compare } = comparing();
  const git = { include: [{ repository: { name: 'lib' } }], sparseCheckout: ['app'] };
  const [base, head] = [repo.commit({ 'app/a': '' }), repo.commit({ 'app/b': '', 'other/c': '' })];
  for (const text of ['one', 'two']) {
    given.included = text;
    const comparison = await compare(git, base, head);
    expect([comparison.paths, String(comparison.head.view.read('lib/main.tf'))]).toEqual([['app/b'], text]);
  }
});
