import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tempDir } from '../../../test/support/files.ts';
import { credentialsFor } from './credentials.ts';

test('a rotated token goes over the same connections, and a rotated authority over new ones', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const [tokenFile, caFile] = ['token', 'ca'].map((name) => join(tempDir(), name));
  const cluster = { name: 'c', server: 'https://127.0.0.1:1', caFile };
  const { requestOptions } = credentialsFor(cluster, { name: 'u', tokenFile }, { keepAlive: true });
  function later(token, ca) {
    writeFileSync(tokenFile, token);
    writeFileSync(caFile, ca);
    vi.advanceTimersByTime(31_000);
    return requestOptions();
  }
  const [first, second] = [await later('one', 'A'), await later('two', 'A')];
  expect(second.headers.Authorization).toBe('Bearer two');
  expect(second.agent).toBe(first.agent);
  const third = await later('two', 'B');
  expect([first.agent.keepAlive, third.agent.keepAlive, String(third.agent.options.ca)]).toEqual([false, true, 'B']);
});
