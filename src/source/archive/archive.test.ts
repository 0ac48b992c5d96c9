import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tarOf } from '../../../test/support/servers/artifacts.ts';
import { runs } from '../../../test/support/vitest/runs.ts';
import { UserError } from '../../support/errors.ts';
import { archiveLimits, readArchive } from './archive.ts';

/** Reads into a store whose hashes are the content itself. */
async function read(archive, limits = {}, signal = new AbortController().signal) {
  const tree = await readArchive(archive, { put: String }, signal, { ...archiveLimits, ...limits });
  return Object.fromEntries([...tree].map(([path, { kind, hash }]) => [path, `${kind} ${hash}`]));
}
const pack = (...entries) => gzipSync(tarOf(entries));
const symlink = (path, linkpath) => ({ path, linkpath, type: 'SymbolicLink' });
const hardLink = (path, linkpath) => ({ path, linkpath, type: 'Link' });
const folder = (path) => ({ path, type: 'Directory' });

test('the last entry for a path wins, and a hard link keeps what it was linked to', async () => {
  const archive = pack({ path: 'a', content: 'old' }, hardLink('b', './a'), { path: './a', content: 'new' });
  expect(await read(archive)).toEqual({ a: 'file new', b: 'file old' });
});

test('extended headers cannot pass off text as a size, or a name as a number', async () => {
  const extended = (content) => ({ path: 'pax', type: 'ExtendedHeader', content });
  expect(await read(pack(extended('12 path=007\n'), { path: 'a' }))).toEqual({ '007': 'file ' });
  const archive = pack(extended('12 size=abc\n'), { path: 'a' }, { path: 'b', content: 'abc' });
  await expect(read(archive, { totalBytes: 2 })).rejects.toThrow(UserError);
});

test('an archive may be empty', async () => expect(await read(pack())).toEqual({}));

const deepPaths = Array.from({ length: 60 }, (_, index) => ({ path: `${index}/${'d/'.repeat(2000)}f` }));

test.each([
  ['an absolute path', pack({ path: '/main.tf' }), /absolute path/],
  ['..', pack({ path: 'a/../../b' }), /"\.\."/],
  ['.. in a long name', pack({ path: `${'a'.repeat(200)}/../${'b'.repeat(200)}` }), /"\.\."/],
  ['a file below a symlink', pack(symlink('a', '..'), { path: 'a/b' }), /needs a folder where "a"/],
  ['a symlink above an earlier file', pack({ path: 'a/b/c' }, symlink('a', '..')), /needs a folder where "a"/],
  ['a file that is also a folder', pack(folder('a'), { path: 'a' }), /needs a folder/],
  ['a file as the root', pack({ path: '.' }), /has no name/],
  ['a hard link to the outside', pack(hardLink('a', '../b')), /"\.\."/],
  ['a hard link to nothing', pack(hardLink('a', 'b')), /not a file before it/],
  ['a device', pack({ path: 'a', type: 'CharacterDevice' }), /special file/],
  ['a pipe', pack({ path: 'a', type: 'FIFO' }), /special file/],
  ['a sparse file', pack({ path: 'a', type: 'SparseFile' }), /does not read/],
  ['a name that no file system takes', pack({ path: 'a'.repeat(300) }), /too long/],
  ['a huge file, by its header alone', pack({ path: 'a', size: 2 ** 32 }), /larger than 256 MiB/],
  ['a flood of implied folders', pack(...deepPaths), /more than 100000 folders/],
  ['a bare tar', tarOf([{ path: 'a' }]), /not a readable tar.gz/],
  ['two layers of gzip', gzipSync(pack({ path: 'a' })), /not a tar/],
  ['a tar cut between files', gzipSync(tarOf([{ path: 'a' }, { path: 'b' }]).subarray(0, 512)), /no end mark/],
])('refuses %s', async (_, archive, message) => {
  await expect(read(archive)).rejects.toThrow(message);
});

test.each([
  ['files', { files: 1 }, pack({ path: 'a' }, symlink('b', 'a')), /more than 1 files/],
  ['folders', { entries: 1 }, pack(folder('a'), folder('b')), /more than 1 entries/],
  ['hard links', { totalBytes: 5 }, pack({ path: 'a', content: 'abc' }, hardLink('b', 'a')), /source is larger/],
  ['padding', { unpackedBytes: 2 ** 20 }, gzipSync(Buffer.alloc(2 ** 22)), /unpacks to over 1 MiB/],
])('the limits count %s', async (_, limits, archive, message) => {
  await expect(read(archive, limits)).rejects.toThrow(message);
});

test('stops when asked to', async () => {
  await expect(read(pack({ path: 'a' }), {}, AbortSignal.abort(new Error('stop')))).rejects.toThrow('stop');
});

test('any set of files comes back as it went in', async () => {
  const name = fc.stringMatching(/^[a-zé _-]{1,70}$/);
  const path = fc.array(name, { minLength: 1, maxLength: 4 }).map((names) => `${names.join('/')}.tf`);
  const content = fc.tuple(fc.string(), fc.constantFrom(0, 1, 512, 60_000)).map(([text, times]) => text.repeat(times));
  const property = fc.asyncProperty(fc.dictionary(path, content, { maxKeys: 5 }), async (files) => {
    const entries = Object.entries(files);
    const tree = await read(pack(...entries.map(([path, content]) => ({ path, content }))));
    expect(tree).toEqual(Object.fromEntries(entries.map(([path, content]) => [path, `file ${content}`])));
  });
  await fc.assert(property, { numRuns: runs(40) });
});

async function expectSafeOrRefused(archive) {
  const result = await read(archive).catch((error) => error);
  if (result instanceof Error) return void expect(result).toBeInstanceOf(UserError);
  const paths = Object.keys(result);
  const unsafe = (path) =>
    path.split('/').some((name) => ['', '.', '..'].includes(name)) ||
    paths.some((other) => other.startsWith(`${path}/`));
  expect(paths.filter(unsafe)).toEqual([]);
}

test('any entries give a safe tree or a refusal', async () => {
  const name = fc.constantFrom('a', 'a', 'b', 'b', 'c', '.', '..', '');
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  const entry = fc
    .tuple(
      fc.constantFrom(symlink, hardLink, folder, (path) => ({ path, content: 'x' })),
      path,
      path,
    )
    .map(([make, from, to]) => make(from, to));
  const archive = fc.array(entry, { maxLength: 4 }).map((entries) => pack(...entries));
  await fc.assert(fc.asyncProperty(archive, expectSafeOrRefused), { numRuns: runs(400) });
});

test('any damage gives a safe tree or a refusal', async () => {
  const tar = tarOf([{ path: `${'n'.repeat(150)}/${'é'.repeat(60)}`, content: 'text' }, symlink('b', 'a')]);
  const damage = (bytes) =>
    fc
      .tuple(fc.nat(bytes.length - 1), fc.nat(255), fc.boolean())
      .map(([at, value, cut]) => (cut ? bytes.subarray(0, at) : Buffer.from(bytes).fill(value, at, at + 1)));
  const archive = fc.oneof(
    damage(tar).map((bytes) => gzipSync(bytes)),
    damage(gzipSync(tar)),
  );
  await fc.assert(fc.asyncProperty(archive, expectSafeOrRefused), { numRuns: runs(400) });
});
