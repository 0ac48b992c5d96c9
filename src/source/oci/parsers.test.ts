import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../test/support/vitest/runs.ts';
import { UserError } from '../../support/errors.ts';
import { answerChallenge, bearerChallenge } from './auth.ts';
import { basicCredentials } from './credentials.ts';
import { highestTag, nextPage } from './tags.ts';
import { parseRepository } from './url.ts';

test.each([
  ['oci://example.com:5000/a/b', 'https://example.com:5000/v2/a/b/'],
  ['oci://[::1]:5000/a', 'https://[::1]:5000/v2/a/'],
  ['oci://docker.io/app', 'https://index.docker.io/v2/library/app/'],
])('%s is served at %s', (url, api) => expect(parseRepository(url).api.href).toBe(api));

test.each([
  ['oci://example.com/app:v1', /Move it to ref/],
  ['oci://user:hidden@example.com/app', /^url holds credentials\. Move them to the Secret in secretRef\.$/],
  ['oci://example.com', /oci:\/\/host\/name/],
  ['oci://example.com/a/../b', /oci:\/\/host\/name/],
])('%s is refused', (url, message) => expect(() => parseRepository(url)).toThrow(message));

test('any URL is refused, or stays inside its own repository', () => {
  const unit = fc.constantFrom('a', 'b', 'c/d', '/e', '/', '.', '..', ':', '@', '?', '#', '\\', '%2e');
  const property = fc.property(fc.string({ unit, maxLength: 5 }), (path) => {
    let result;
    try {
      result = parseRepository(`oci://example.com/${path}`);
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
      return;
    }
    expect([result.api.host, result.api.pathname]).toEqual(['example.com', `/v2/${path}/`]);
  });
  fc.assert(property, { numRuns: runs(500) });
});

test('any Bearer challenge is read back, among other challenges', () => {
  const parameters = fc.dictionary(fc.constantFrom('realm', 'service', 'scope'), fc.string());
  const property = fc.property(parameters, (values) => {
    const pairs = Object.entries(values).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    const header = `Basic realm="Bearer", Bearer ${pairs.join(',')}, Other realm="other"`;
    expect(bearerChallenge(header)).toEqual(new Map(Object.entries(values)));
  });
  fc.assert(property);
  expect(bearerChallenge('Basic realm="Bearer"')).toBeUndefined();
});

test('a registry on HTTPS cannot send the password to plain HTTP', async () => {
  const repository = parseRepository('oci://example.com/app');
  const answer = answerChallenge('Bearer realm="http://example.com"', repository, 'Basic x', AbortSignal.abort());
  await expect(answer).rejects.toThrow('not HTTPS');
});

test('finds the next page among other links', () => {
  expect(nextPage('</a>; rel="prev", </b?n=1&last=x>; rel="next"')).toBe('/b?n=1&last=x');
  expect(nextPage('</a>; rel="prev"')).toBeUndefined();
});

test('takes the most specific login, and none meant for another host or repository', () => {
  const keys = ['example.com', 'https://example.com/team', 'https://index.docker.io/v1/'];
  const auths = Object.fromEntries(keys.map((key, index) => [key, { username: `user${index}`, password: 'p' }]));
  const secret = { '.dockerconfigjson': Buffer.from(JSON.stringify({ auths })) };
  const loginFor = (url) => atob(basicCredentials(secret, parseRepository(`oci://${url}`)).slice('Basic '.length));
  const urls = ['example.com/teams', 'example.com/team/app', 'docker.io/app'];
  expect(urls.map(loginFor)).toEqual(['user0:p', 'user1:p', 'user2:p']);
  expect(() => loginFor('example.com:5000/app')).toThrow('no user name and password for example.com:5000');
  expect(() => loginFor('example.community/app')).toThrow('no user name');
});

test('a broken Secret is not quoted', () => {
  const secret = { '.dockerconfigjson': Buffer.from('hidden') };
  expect(() => basicCredentials(secret, parseRepository('oci://example.com/app'))).toThrow(/^(?!.*hidden).*no valid/);
});

test('refuses a filter that is malformed or never ends', () => {
  expect(() => highestTag(['1.0.0'], '*', '(')).toThrow('not a regular expression');
  expect(() => highestTag([`1.0.0-${'a'.repeat(100)}`], '*', '(a+)+b')).toThrow('takes too long');
});
