import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseEndpoint } from '../../src/source/bucket/client.ts';
import { revisionOf } from '../../src/source/bucket/fetch.ts';
import { serve, sourceFetcher } from '../support/servers/artifacts.ts';
import { inFrontOf } from '../support/servers/registry.ts';
import { s3Keys, startS3 } from '../support/servers/s3.ts';

const fetcherAt = (endpoint) => sourceFetcher('Bucket', { endpoint, bucketName: 'modules', insecure: true });
const secret = s3Keys;

test('has the revision that Flux gives, and downloads only what changed', async () => {
  const s3 = await startS3();
  const front = await inFrontOf(s3.endpoint);
  const { fetch, emptyStore } = fetcherAt(front.host);
  await s3.put({ 'test.txt': 'test' });
  expect(await fetch({ secret })).toEqual({
    revision: 'sha256:b4c2a60ce44b67f5b659a95ce4e4cc9e2a86baf13afb72bd397c5384cbc0e479',
    files: { 'test.txt': 'test' },
  });

  await s3.put({ 'same.tf': 'same', 'changed.tf': 'old' });
  const before = await fetch({ secret });
  await s3.put({ 'changed.tf': 'new', 'test.txt': null });
  front.requests.length = 0;
  const after = await fetch({ secret });
  expect(after.files).toEqual({ 'same.tf': 'same', 'changed.tf': 'new' });
  expect(after.revision).not.toBe(before.revision);
  const downloads = front.requests.map(({ url }) => url).filter((url) => !url.includes('?'));
  expect(downloads).toEqual(['/modules/.sourceignore', '/modules/changed.tf']);
  emptyStore();
  expect(await fetch({ secret })).toEqual(after);
});

test('reads a large object in ranges, or whole from a server that ignores them', async () => {
  const s3 = await startS3();
  const large = Array.from({ length: 2 ** 20 + 5 }, (_, index) => String(index).padEnd(8)).join('');
  await s3.put({ large });
  expect((await fetcherAt(s3.endpoint).fetch({ secret })).files.large === large).toBe(true);

  const whole = await serve((request, response) => {
    if (request.url.includes('location')) return response.end('<LocationConstraint/>');
    const listing = `<ListBucketResult><Contents><Key>large</Key><Size>${large.length}</Size></Contents></ListBucketResult>`;
    if (request.url.includes('?')) return response.end(listing);
    response.end(request.url.endsWith('large') ? large : '');
  });
  expect((await fetcherAt(whole.host).fetch({ secret })).files.large === large).toBe(true);
});

test('keeps odd keys across pages, and applies prefix and ignore rules', async () => {
  const s3 = await startS3();
  // Asks for two keys a page. Only a request without a signature can be changed so.
  const front = await inFrontOf(s3.endpoint, (request) => {
    request.url = request.url.replace('max-keys=1000', 'max-keys=2');
  });
  const { fetch } = fetcherAt(front.host);
  const keys = [
    '007',
    '1e3',
    'a b 1',
    'a b 2',
    'a b 3',
    'a%20&<é>?#',
    'a+b',
    'app/code.zip',
    'app/x.md',
    'false',
    'true',
  ];
  const files = Object.fromEntries(keys.map((key) => [key, key]));
  await Promise.all([s3.put({ ...files, 'folder/': '' }), s3.makePublic()]);
  expect((await fetch()).files).toEqual(files);

  await s3.put({ '.sourceignore': '*.md' });
  expect(Object.keys((await fetch({ prefix: 'app/' })).files)).toEqual(['app/code.zip']);
  expect(Object.keys((await fetch({ ignore: '/*\n!x.md' })).files)).toEqual(['app/x.md']);
});

test('says why it cannot read a bucket, without the keys', async () => {
  const { fetch } = fetcherAt((await startS3()).endpoint);
  for (const [spec, message] of [
    [{}, 'Name a Secret'],
    [{ secret: { ...secret, secretkey: 'test-wrong-key' } }, 'rejected the keys'],
    [{ secret: { ...secret, accesskey: 'test-wrong-key' } }, 'rejected the keys'],
    [{ secret: { accesskey: secret.accesskey } }, 'lacks accesskey or secretkey'],
    [{ secret, bucketName: 'missing' }, 'does not exist'],
    [{ secret, bucketName: 'a/b' }, 'Check bucketName'],
    [{ secret, insecure: false }, 'insecure: true'],
  ]) {
    const error = await fetch(spec).catch((error) => error);
    expect(error.message).toContain(message);
    expect(error.message).not.toMatch(/test-\w+-key/);
  }
});

// MinIO does not store such keys, but S3 does.
test.each([
  [['../up'], 1, /"\.\."/],
  [['/root'], 1, /absolute/],
  [['a//b'], 1, /empty/],
  [['a', 'a/b'], 1, /needs a folder/],
  [['huge'], 2 ** 30, /larger than 256 MiB/],
])('refuses the keys %j before any download', async (keys, size, message) => {
  const contents = keys.map((key) => `<Contents><Key>${key}</Key><ETag>"e"</ETag><Size>${size}</Size></Contents>`);
  const { host, requests } = await serve(({ url }, response) => {
    if (url.includes('?')) response.end(`<ListBucketResult>${contents.join('')}</ListBucketResult>`);
    else response.writeHead(404).end('<Error><Code>NoSuchKey</Code></Error>');
  });
  await expect(fetcherAt(host).fetch({ region: 'local' })).rejects.toThrow(message);
  expect(requests).toHaveLength(2);
});

test.each(['', 'https://example.com', 'example.com/path', 'user:key@example.com', ':9000'])(
  'refuses the endpoint %j',
  (endpoint) => expect(() => parseEndpoint({ endpoint })).toThrow('endpoint must be a host'),
);

test('the revision does not depend on the order of the listing', () => {
  const object = fc.record({ key: fc.string({ unit: 'grapheme' }), etag: fc.string() });
  const property = fc.property(fc.uniqueArray(object, { selector: ({ key }) => key }), (objects) => {
    expect(revisionOf(objects.toReversed())).toBe(revisionOf(objects));
  });
  fc.assert(property);
});
