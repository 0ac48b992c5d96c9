import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import which from 'which';
import { tempDir } from '../../support/files.ts';
import { addSubmodule, gitFetcher, recordGit } from '../../support/git/fetcher.ts';
import { checkers, pgpSigner, sshSigner } from '../../support/git/signers.ts';

function verifier() {
  const fetcher = gitFetcher();
  vi.stubEnv('PATH', `${checkers}:${process.env.PATH}`);
  const verified = (entries, mode?, fields = {}) => {
    const keys = Object.fromEntries(Object.entries(entries).map(([name, text]) => [name, Buffer.from(text)]));
    return fetcher.fetch({ verify: { mode, keys }, ...fields });
  };
  return { ...fetcher, verified };
}

const kinds = [
  ['PGP', pgpSigner, 'asc'],
  ['SSH', sshSigner, 'sshpub'],
];

test.each(kinds)('%s: a commit needs a trusted signature, also once it is cached', async (kind, signer, ending) => {
  const { repo, fetch, verified } = verifier();
  const [ada, bob] = [signer(), signer()];
  const [onlyAda, onlyBob] = [{ [`ada.${ending}`]: ada.publicKey }, { [`bob.${ending}`]: bob.publicKey }];
  const unsigned = repo.commit({ 'main.tf': 'unsigned' });
  await fetch();
  await expect(verified(onlyAda)).rejects.toThrow(`spec.verify: commit ${unsigned} is not signed.`);

  const commit = ada.commit(repo, { 'main.tf': 'signed' });
  const expected = { revision: `main@sha1:${commit}`, files: { 'main.tf': 'signed' } };
  expect(await verified({ ...onlyBob, ...onlyAda }, 'head')).toMatchObject(expected);
  const gitCalls = recordGit();
  await expect(verified(onlyBob, 'head')).rejects.toThrow(new RegExp(`by the ${kind} key \\S+, which is not trusted`));
  await expect(verified({}, 'head')).rejects.toThrow('which is not trusted');
  const saved = `\ufeff# The team\n${bob.publicKey}\n${ada.publicKey}`.replaceAll('\n', '\r\n');
  expect(await verified({ [`team.${ending}`]: saved, README: 'Our keys' }, 'head')).toMatchObject(expected);
  expect(gitCalls().filter((call) => !call.includes('ls-remote'))).toEqual([]);

  // The signature stays, as after a rewrite of history.
  const input = `${repo.git('cat-file', 'commit', 'HEAD')} again\n`;
  const altered = execFileSync('git', ['hash-object', '-t', 'commit', '-w', '--stdin'], { cwd: repo.dir, input });
  repo.git('update-ref', 'refs/heads/main', altered.toString().trim());
  await expect(verified(onlyAda)).rejects.toThrow(/does not match its signature|does not accept/);
});

test.each(kinds)('%s: each mode asks for its own objects', async (_, signer, ending) => {
  const { repo, verified } = verifier();
  const ada = signer();
  const keys = { [`ada.${ending}`]: ada.publicKey };
  const at = (mode, ref) => verified(keys, mode, { ref });
  const plain = repo.commit({ 'main.tf': 'one' });
  ada.tag(repo, 'v1.0.0');
  expect((await at('Tag', { tag: 'v1.0.0' })).revision).toBe(`v1.0.0@sha1:${plain}`);
  for (const mode of ['TagAndHEAD', 'HEAD']) {
    await expect(at(mode, { tag: 'v1.0.0' })).rejects.toThrow(`commit ${plain} is not signed`);
  }

  const signed = ada.commit(repo, { 'main.tf': 'two' });
  ada.tag(repo, 'v1.1.0');
  for (const ref of [{ name: 'refs/tags/v1.1.0' }, { semver: '1.x' }]) {
    expect((await at('TagAndHEAD', ref)).revision).toContain(signed);
  }
  repo.git('update-ref', 'refs/tags/v2.0.0', 'refs/tags/v1.0.0');
  await expect(at('Tag', { semver: '>=1' })).rejects.toThrow('the tag "v2.0.0" was made as "v1.0.0"');
  // The commit stays the same, and only the tag is replaced.
  repo.git('tag', '--force', '--message', 'Unsigned', 'v1.1.0');
  await expect(at('TagAndHEAD', { semver: '1.x' })).rejects.toThrow('tag "v1.1.0" is not signed');
  repo.git('tag', '--force', 'v1.1.0');
  await expect(at('Tag', { semver: '1.x' })).rejects.toThrow('"v1.1.0" is not a signed tag');
  expect((await at('HEAD', { semver: '1.x' })).revision).toContain(signed);
});

test('a PGP subkey may sign, and a key that is commented out, revoked or expired may not', async () => {
  const { repo, verified } = verifier();
  const [ada, old] = [pgpSigner({ subkey: true }), pgpSigner({ expired: true })];
  const commit = ada.commit(repo, {});
  expect((await verified({ anyName: ada.publicKey })).revision).toContain(commit);
  const commentedOut = ada.publicKey.replace(/^/gm, '# ');
  await expect(verified({ team: `${old.publicKey}${commentedOut}` })).rejects.toThrow('which is not trusted');
  await expect(verified({ first: ada.revocation, second: ada.publicKey })).rejects.toThrow('which is revoked');
  await expect(verified({ before: ada.publicKey, after: ada.revoke() })).rejects.toThrow('which is revoked');
  old.commit(repo, {});
  await expect(verified({ old: old.publicKey })).rejects.toThrow('which has expired');
});

test('unreadable keys and a missing program are named, and an unsigned commit is not acted on', async () => {
  const { repo, root, verified } = verifier();
  const ada = sshSigner();
  ada.commit(repo, {});
  await expect(verified({ 'ada.pub': ada.publicKey })).rejects.toThrow('No key can be read from "ada.pub"');

  const keys = { 'ada.sshpub': ada.publicKey };
  addSubmodule(repo, 'lib', `file://${root}/none`, 'a'.repeat(40));
  await expect(verified(keys, 'HEAD', { recurseSubmodules: true })).rejects.toThrow('is not signed');

  ada.commit(repo, {});
  const onlyGit = tempDir();
  execFileSync('ln', ['-s', which.sync('git'), join(onlyGit, 'git')]);
  vi.stubEnv('PATH', onlyGit);
  await expect(verified(keys)).rejects.toThrow('spec.verify needs ssh-keygen, which is not on the PATH');
});
