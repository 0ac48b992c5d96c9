import { afterEach, describe, expect, test, vi } from 'vitest';
import { azureRoots } from '../../src/pull-requests/forges/azure/azure.ts';
import { RateLimited } from '../../src/pull-requests/forges/forge.ts';
import { githubRoot } from '../../src/pull-requests/forges/github/github.ts';
import { UserError } from '../../src/support/errors.ts';
import { startGitHub } from '../support/forges/github.ts';
import { connect, failureOf, minute, mocks, serve } from './forge-calls.ts';

afterEach(() => vi.useRealTimers());

describe('requests', () => {
  test('go to the API of github.com or of an Enterprise host', () => {
    const given = ['https://api.github.com', 'https://github.com', 'https://git.test', 'https://git.test/api/v3'];
    expect(given.map(githubRoot)).toEqual([given[0], given[0], given[3], given[3]]);
  });

  test.each(['github', 'gitlab'])('to %s are conditional', async (provider) => {
    const driver = await mocks[provider]();
    const forge = connect(driver);
    await driver.push('a', { a: '1' });
    for (let count = 0; count < 3; count++) await driver.open('a');
    const pulls = await forge.openPulls();
    expect(await forge.openPulls()).toEqual(pulls);
    expect(driver.requests.map(({ status }) => status)).toEqual([200, 200, 304, 304]);
    await driver.close(1);
    expect(await forge.openPulls()).toHaveLength(2);
  });

  test.each(Object.keys(mocks))('to %s stop for rate limits', async (provider) => {
    const driver = await mocks[provider]();
    const forge = connect(driver);
    for (const kind of ['primary', 'secondary']) {
      driver.rateLimit(600, kind);
      const limit = await failureOf(forge.openPulls());
      expect(limit).toBeInstanceOf(RateLimited);
      expect((limit.until - Date.now()) / minute).toBeCloseTo(10, 0);
      const sent = driver.requests.length;
      await expect(connect(driver).mayWrite(driver.users.maintainer)).rejects.toThrow(RateLimited);
      expect(driver.requests).toHaveLength(sent);
      vi.setSystemTime(limit.until + 1000);
      expect(await forge.openPulls()).toEqual([]);
    }
  });

  test('to Azure DevOps go to the organization, read every page, and pause when a reply asks for it', async () => {
    const roots = { root: 'https://dev.azure.com/acme', identities: 'https://vssps.dev.azure.com/acme' };
    for (const base of ['https://dev.azure.com', roots.root, 'https://acme.visualstudio.com'])
      expect(azureRoots(base, 'acme')).toEqual(roots);
    expect(azureRoots('https://git.test/tfs/Acme', 'acme').root).toBe('https://git.test/tfs/Acme');

    const driver = await mocks.azure();
    await driver.push('a', { a: '1' });
    const number = await driver.open('a');
    for (let count = 0; count < 200; count++) driver.copyPull(number);
    expect(await connect(driver).openPulls()).toHaveLength(201);

    const apiUrl = await serve((_, response) => response.writeHead(200, { 'retry-after': 30 }).end('{"value":[]}'));
    const slowed = connect(driver, { apiUrl });
    expect(await slowed.openPulls()).toEqual([]);
    await expect(slowed.openPulls()).rejects.toThrow(RateLimited);
  });

  test('see the page that follows a full one which has not changed', async () => {
    const driver = await startGitHub({ pageSize: 100 });
    const forge = connect(driver);
    await driver.push('a', { a: '1' });
    const number = await driver.open('a');
    for (let count = 1; count <= 101; count++) {
      await driver.comment(number, 'text');
      if (count >= 100) expect(await forge.comments(number)).toHaveLength(count);
    }
  });

  test('stay within the origin and within bounds, whatever the replies', async () => {
    const strays = [];
    const elsewhere = await serve((request, response) => response.end(`${strays.push(request.url)}`));
    let answer;
    const apiUrl = await serve((request, response) => answer(response, request));
    const stop = new AbortController();
    const settings = { provider: 'github', apiUrl, repository: 'a/b', token: 'secret-token' };
    const forge = connect(settings, { signal: stop.signal });
    const cases = [
      [(response) => response.writeHead(302, { location: elsewhere }).end(), 'set apiUrl to it'],
      [(response) => response.writeHead(301, { location: '/loop' }).end(), 'too many times'],
      [(response) => response.writeHead(200, { link: `<${elsewhere}?page=2>; rel="next"` }).end('[]'), '100 pages'],
      [(response) => response.end('<html>'), 'Check provider and apiUrl'],
      [(response) => response.end('[{"number":"1"}]'), 'at 0.number'],
      [(response) => response.end(Buffer.alloc(33 * 2 ** 20)), 'larger than 32 MiB'],
      [(response) => response.writeHead(403).end('{"message":"not secret-token"}'), '(not ***). The credentials need'],
      [(response) => response.destroy(), 'Could not reach'],
    ];
    for (const [handler, message] of cases) {
      answer = handler;
      const error = await failureOf(forge.openPulls());
      expect(error).toBeInstanceOf(UserError);
      expect(error.message).toContain(message);
    }
    expect(strays).toEqual([]);

    // A renamed repository.
    answer = (response, { url }) => response.writeHead(url === '/new' ? 200 : 301, { location: '/new' }).end('[]');
    expect(await forge.openPulls()).toEqual([]);
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    answer = () => vi.advanceTimersByTime(30_000);
    await expect(forge.openPulls()).rejects.toThrow('no answer in 30 s');
    vi.useRealTimers();
    answer = () => stop.abort(new Error('shutting down'));
    await expect(forge.openPulls()).rejects.toThrow('shutting down');
  });
});
