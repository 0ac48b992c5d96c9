import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { sourceLimits } from '../../../src/source/tree.ts';
import { UserError } from '../../../src/support/errors.ts';
import { writeFiles } from '../../support/files.ts';
import { addSubmodule, gitFetcher } from '../../support/git/fetcher.ts';
import { gitRepo, isolatedGitEnv } from '../../support/git/git.ts';

describe('refs', () => {
  test('with none, master is used, else the branch that HEAD names', async () => {
    const { repo, fetch } = gitFetcher();
    await expect(fetch()).rejects.toThrow(/has no default branch/);
    const first = repo.commit({ a: '1' });
    expect(await fetch()).toMatchObject({ revision: `main@sha1:${first}`, files: { a: '1' } });
    repo.git('branch', 'master');
    repo.commit({ a: '2' });
    expect((await fetch()).revision).toBe(`master@sha1:${first}`);
  });

  test('commit beats name, semver, tag and branch, in that order', async () => {
    const { repo, fetch } = gitFetcher();
    const [commit, named, ranged, tagged, tip] = ['0', '1', '2', '3', '4'].map((a) => repo.commit({ a }));
    repo.git('update-ref', 'refs/pull/1/head', named);
    repo.git('tag', '-a', '-m', 'release', 'v1.0.0', ranged);
    repo.git('tag', '-a', '-m', 'stable', 'stable', tagged);
    let ref = {};
    for (const [more, revision, a] of [
      [{ branch: 'main' }, `main@sha1:${tip}`, '4'],
      [{ tag: 'stable' }, `stable@sha1:${tagged}`, '3'],
      [{ semver: '>=1.0, <2' }, `v1.0.0@sha1:${ranged}`, '2'],
      [{ name: 'refs/pull/1/head' }, `refs/pull/1/head@sha1:${named}`, '1'],
      [{ commit }, `main@sha1:${commit}`, '0'],
      [{ branch: undefined }, `sha1:${commit}`, '0'],
    ]) {
      ref = { ...ref, ...more };
      expect(await fetch({ ref })).toMatchObject({ revision, files: { a } });
    }
  });

  test('among equal versions, the newest commit wins', async () => {
    const { repo, fetch } = gitFetcher();
    const tree = `${repo.commit({ a: '1' })}^{tree}`;
    const commits = Object.entries({ a: 2001, b: 2003, c: 2002 }).map(([build, year]) => {
      const env = { ...isolatedGitEnv, GIT_COMMITTER_DATE: `${year}-01-01T00:00:00Z` };
      const commit = execFileSync('git', ['commit-tree', '-m', build, tree], { cwd: repo.dir, env }).toString().trim();
      repo.git('tag', `v1.0.0+${build}`, commit);
      return commit;
    });
    expect((await fetch({ ref: { semver: '1.x' } })).revision).toBe(`v1.0.0+b@sha1:${commits[1]}`);
  });

  test('a commit must be on the branch given with it', async () => {
    const { repo, fetch } = gitFetcher();
    repo.git('branch', 'old', repo.commit({ a: '1' }));
    const commit = repo.commit({ a: '2' });
    await fetch();
    await expect(fetch({ ref: { branch: 'old', commit } })).rejects.toThrow(/has no commit \w+ on refs\/heads\/old/);
  });

  test.each([
    [{ branch: 'gone' }, /has no branch "gone"/],
    [{ branch: '--help' }, /has no branch "--help"/],
    [{ branch: 'ma*' }, /not a name that Git allows/],
    [{ tag: 'main' }, /has no tag "main"/],
    [{ name: 'main' }, /takes a full name/],
    [{ semver: '9.x' }, /No tag of .* matches "9.x"/],
    [{ semver: 'latest' }, /is not a version range/],
    [{ commit: 'abc1234' }, /Give all 40 hex digits/],
    [{ commit: '1'.repeat(40) }, /has no commit 1111/],
  ])('%j is explained', async (ref, message) => {
    const { repo, fetch } = gitFetcher();
    repo.commit({ a: '1' });
    const error = await fetch({ ref }).catch((error) => error);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(message);
  });
});

describe('files', () => {
  test('kinds, odd names and exact content survive', async () => {
    const { repo, fetch } = gitFetcher();
    const files = { 'a b/é\n"\t.tf': 'x\r\n\0y', empty: '', run: '#!/bin/sh', twin: '#!/bin/sh' };
    writeFiles(repo.dir, files);
    chmodSync(join(repo.dir, 'run'), 0o755);
    symlinkSync('run', join(repo.dir, 'link'));
    repo.commit({});
    const fetched = await fetch();
    expect(fetched.files).toEqual({ ...files, link: 'run' });
    expect(['twin', 'run', 'link'].map((path) => fetched.tree.get(path).kind)).toEqual([
      'file',
      'executable',
      'symlink',
    ]);
  });

  test('ignore rules apply, and a changed ignore takes effect without a commit', async () => {
    const { repo, fetch } = gitFetcher();
    repo.commit({ 'a.tf': '', 'logo.png': '', 'docs/x.md': '' });
    const paths = async (ignore) => Object.keys((await fetch({ ignore })).files);
    expect(await paths()).toEqual(['a.tf', 'docs/x.md', 'logo.png']);
    expect(await paths('/docs')).toEqual(['a.tf', 'logo.png']);
    repo.commit({ 'docs/.sourceignore': '*' });
    expect(await paths()).toEqual(['a.tf', 'logo.png']);
  });

  test('size limits count only what is kept, and an archive past them is withheld', async ({ onTestFinished }) => {
    const { repo, fetch } = gitFetcher();
    const { fileBytes } = sourceLimits;
    sourceLimits.fileBytes = 10;
    onTestFinished(() => void Object.assign(sourceLimits, { fileBytes }));
    repo.commit({ big: 'x'.repeat(11), small: 'x' });
    await expect(fetch()).rejects.toThrow(/big is larger than/);
    expect((await fetch({ ignore: 'big' })).files).toEqual({ small: 'x' });
    repo.commit({ big: null, 'big.zip': 'x'.repeat(11) });
    expect((await fetch()).tree.get('big.zip').withheld).toMatch(/big.zip is larger than .* \.sourceignore/);
  });

  test.each(['..', '.git', '.GIT'])('a folder named %s is refused', async (name) => {
    const { repo, fetch } = gitFetcher();
    repo.commit({ config: 'x' });
    const input = `040000 tree ${repo.git('rev-parse', 'HEAD^{tree}')}\t${name}\n`;
    const tree = execFileSync('git', ['mktree'], { cwd: repo.dir, env: isolatedGitEnv, input }).toString().trim();
    repo.git('update-ref', 'HEAD', repo.git('commit-tree', '-m', 'unsafe', tree));
    await expect(fetch()).rejects.toThrow(/unsafe path/);
  });

  test("the machine's hooks and filters do not run, and its GIT_DIR is not used", async () => {
    const { repo, home, fetch } = gitFetcher();
    repo.commit({ a: '1\n', b: '2\n', '.gitattributes': '* filter=mark\na eol=crlf\nb text' });
    const mark = join(home, 'mark');
    writeFileSync(join(home, 'reference-transaction'), `#!/bin/sh\ntouch ${mark}\n`, { mode: 0o755 });
    writeFiles(home, {
      '.gitconfig': `[core]\nautocrlf = true\nhooksPath = ${home}\n[filter "mark"]\nsmudge = touch ${mark}\n`,
    });
    vi.stubEnv('GIT_DIR', home);
    vi.stubEnv('GIT_OBJECT_DIRECTORY', join(home, 'missing'));
    expect((await fetch()).files).toMatchObject({ a: '1\r\n', b: '2\n' });
    expect(existsSync(mark)).toBe(false);
  });

  test('a file URL is refused without trust in the host, even when cached', async () => {
    const { repo, fetch } = gitFetcher();
    const ref = { commit: repo.commit({ a: '1' }) };
    await fetch({ ref });
    await expect(fetch({ ref, trustHost: false })).rejects.toThrow(/file URL is not allowed/);
  });
});

describe('submodules', () => {
  test('they nest, take relative URLs, and are fetched at the recorded commit', async () => {
    const { root, repo, fetch } = gitFetcher();
    const [middle, inner] = ['middle', 'inner'].map((name) => gitRepo(join(root, name)));
    const pinned = inner.commit({ 'i.tf': 'old' });
    const newer = inner.commit({ 'i.tf': 'new' });
    middle.commit({ 'm.tf': 'm' });
    addSubmodule(middle, 'inner', inner.dir, pinned);
    repo.commit({ 'a.tf': 'a' });
    addSubmodule(repo, 'lib/middle', '../middle', middle.git('rev-parse', 'HEAD'));

    const without = await fetch({ ignore: '.gitmodules' });
    expect([...without.tree.keys()]).toEqual(['a.tf', 'lib/middle']);
    expect(without.tree.get('lib/middle')).toMatchObject({
      kind: 'folder',
      withheld: expect.stringMatching(/recurse/),
    });
    const all = { 'a.tf': 'a', 'lib/middle/m.tf': 'm', 'lib/middle/inner/i.tf': 'old' };
    expect((await fetch({ recurseSubmodules: true, ignore: '.gitmodules' })).files).toEqual(all);

    addSubmodule(middle, 'inner', inner.dir, newer);
    addSubmodule(repo, 'lib/middle', '../middle', middle.git('rev-parse', 'HEAD'));
    expect((await fetch({ recurseSubmodules: true })).files).toMatchObject({ ...all, 'lib/middle/inner/i.tf': 'new' });
  });

  test('a fault names the submodule', async () => {
    const { repo, fetch } = gitFetcher();
    addSubmodule(repo, 'lib', '../missing', repo.commit({ a: '1' }));
    await expect(fetch({ recurseSubmodules: true })).rejects.toThrow(/^Submodule lib: Cannot fetch .*Check the url/);
  });
});
