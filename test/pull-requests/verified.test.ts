// What a preview gets of a source with `verify`, `include` and `sparseCheckout`.
import { expect, onTestFinished, test, vi } from 'vitest';
import { createCommits } from '../../src/pull-requests/impact/commits.ts';
import { storedSnapshot } from '../../src/source/snapshot.ts';
import { startGitea } from '../support/forges/gitea/gitea.ts';
import { reviewing } from '../support/forges/previews.ts';
import { gitFetcher } from '../support/git/fetcher.ts';
import { checkers, sshSigner } from '../support/git/signers.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { gitRepository, greeting, secret, terraformSet } from '../support/worlds/manifests.ts';

function comparing() {
  const { repo, store, cacheDir } = gitFetcher();
  vi.stubEnv('PATH', `${checkers}:${process.env.PATH}`);
  const given = { key: '', included: '' };
  const data = async () => ({ data: { 'team.sshpub': btoa(given.key) } });
  async function resolve() {
    const tree = new Map([['main.tf', { kind: 'file', hash: store.put(Buffer.from(given.included)) }]]);
    return { state: 'ready', snapshot: storedSnapshot(store, { revision: '', digest: store.putTree(tree) }) };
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

test('no unsigned commit is run for a pull request: neither its head, nor the merge base of a removed folder', async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.stop());
  const [world, forge, ada] = [embeddedWorld(), await gitea.repository(), sshSigner()];
  world.env.PATH += `:${checkers}`;
  const { object, shows, states } = await reviewing(world, forge);
  const remote = Object.assign(new URL(forge.cloneUrl), {
    username: forge.users.bot.login,
    password: forge.token,
  }).href;
  const { repo } = world;
  const push = (branch) => repo.git('push', '--force', remote, `HEAD:refs/heads/${branch}`);
  repo.git('pull', remote, 'main');
  const unsigned = repo.commit({ 'old/main.tf': greeting(), 'app/main.tf': `${greeting()}# app` });
  const signed = ada.commit(repo, {});
  push('main');
  await world.declare(
    secret('keys', { 'ada.sshpub': ada.publicKey }),
    gitRepository(forge.cloneUrl, {
      interval: '1s',
      secretRef: { name: 'git' },
      verify: { secretRef: { name: 'keys' } },
    }),
    terraformSet('s', { spec: { branchPlanner: object('any').spec.branchPlanner, approvePlan: 'auto' } }),
  );
  await world.up();
  await world.applied('s-old');

  function removeOld(from, commit) {
    repo.git('reset', '--hard', from);
    const head = commit({ 'old/main.tf': null });
    push('change');
    return head;
  }
  const head = removeOld(signed, repo.commit);
  const pull = await forge.open('change');
  await shows(pull, `commit ${head} is not signed`);
  await states(head, expect.objectContaining({ all: 'failure' }));
  removeOld(unsigned, (files) => ada.commit(repo, files));
  await shows(pull, `commit ${unsigned} is not signed`);
  removeOld(signed, (files) => ada.commit(repo, files));
  await shows(pull, '1 to destroy');
});
