// `sparseCheckout` and `include`.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addSubmodule, gitFetcher } from '../../support/git/fetcher.ts';
import { gitRepo } from '../../support/git/git.ts';

test('sparseCheckout keeps whole folders, with the conversions of the root', async () => {
  const { repo, fetch } = gitFetcher();
  repo.commit({
    '.gitattributes': '*.bat eol=crlf',
    'root.tf': '',
    'app/run.bat': 'a\n',
    'app-old/main.tf': '',
    'modules/net/main.tf': '',
    'modules/db/main.tf': '',
  });
  expect(Object.keys((await fetch()).files)).toHaveLength(6);
  const { files } = await fetch({ sparseCheckout: ['./app/', 'modules/net'] });
  expect(files).toEqual({ 'app/run.bat': 'a\r\n', 'modules/net/main.tf': '' });
  await expect(fetch({ sparseCheckout: ['app', 'mod'] })).rejects.toThrow('the repository has no folder "mod"');
});

test('sparseCheckout fetches only the submodules that it reaches', async () => {
  const { repo, root, fetch } = gitFetcher();
  const lib = gitRepo(join(root, 'lib'));
  addSubmodule(repo, 'lib', lib.url, lib.commit({ 'net/main.tf': 'net', 'db/main.tf': '' }));
  addSubmodule(repo, 'gone', `file://${root}/gone`, 'a'.repeat(40));
  const { files } = await fetch({ sparseCheckout: ['lib/net'], recurseSubmodules: true });
  expect(files).toEqual({ 'lib/net/main.tf': 'net' });
});

test("included files obey the including source's ignore rules, and are not cached past a change", async () => {
  const { repo, root, store, fetch } = gitFetcher();
  const lib = gitRepo(join(root, 'lib'));
  async function include(files) {
    lib.commit(files);
    const digest = store.putTree((await fetch({ url: lib.url })).tree);
    const entry = { repository: { name: 'lib' }, digest };
    return [entry, { ...entry, fromPath: 'net/main.tf', toPath: 'app/main.tf' }];
  }
  const [first, second] = [
    await include({ 'net/main.tf': 'one', 'net/notes.md': '' }),
    await include({ 'net/main.tf': 'two' }),
  ];
  repo.commit({ '.sourceignore': '*.md\n.sourceignore', '.gitattributes': '* eol=crlf', 'app/main.tf': 'own\n' });
  const own = { '.gitattributes': '* eol=crlf' };
  expect((await fetch({ include: first })).files).toEqual({ ...own, 'app/main.tf': 'one', 'lib/net/main.tf': 'one' });
  expect((await fetch({ include: second })).files).toEqual({ ...own, 'app/main.tf': 'two', 'lib/net/main.tf': 'two' });
});
