// What the tests of the forges' adapters share.
import { createServer } from 'node:http';
import { expect } from 'vitest';
import { openForge } from '../../src/pull-requests/forges/index.ts';
import { tempDir } from '../support/files.ts';
import { startAzure } from '../support/forges/azure.ts';
import { startBitbucketCloud } from '../support/forges/bitbucket/cloud.ts';
import { startBitbucketServer } from '../support/forges/bitbucket/server.ts';
import { gitIn } from '../support/forges/driver.ts';
import { startGitHub } from '../support/forges/github.ts';
import { startGitLab } from '../support/forges/gitlab.ts';
import { listen } from '../support/git/servers.ts';

export const pageSize = 2;
export const mocks = {
  github: () => startGitHub({ pageSize }),
  gitlab: () => startGitLab({ pageSize }),
  bitbucket: () => startBitbucketCloud({ pageSize }),
  bitbucketserver: () => startBitbucketServer({ pageSize }),
  azure: () => startAzure(),
};
export const minute = 60_000;

export const connect = (driver, settings = {}) =>
  openForge({ ...driver, secret: { token: `${driver.token}\n` }, signal: new AbortController().signal, ...settings });
export const serve = async (handler) => `http://127.0.0.1:${await listen(createServer(handler))}`;
export const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

export async function remoteTip(driver, forge, ref, repository = driver.repository) {
  const { username, password } = await forge.gitLogin();
  const header = `http.extraHeader=Authorization: Basic ${btoa(`${username}:${password}`)}`;
  return (
    await gitIn(tempDir())('-c', header, 'ls-remote', driver.cloneUrl.replace(driver.repository, repository), ref)
  ).slice(0, 40);
}
