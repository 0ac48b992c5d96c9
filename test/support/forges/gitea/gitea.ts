// Repositories on a real Gitea. Needs no test runner, so the benchmark can use it too.
import { join } from 'node:path';
import type { CommitStatus, User } from '../../../../src/pull-requests/forges/forge.ts';
import { type ForgeDriver, workingCopy } from '../driver.ts';
import { password, retry, startGiteaServer } from './server.ts';

interface ListedStatus extends Omit<CommitStatus, 'state'> {
  status: CommitStatus['state'];
  target_url: string;
}

/** Start one for a test file, make a `repository()` for each test, and `stop()` it at the end. */
export async function startGitea({ pageSize = 5 } = {}) {
  const { url, dir, stop } = await startGiteaServer(pageSize);

  /** Calls the API as the user with this login. */
  async function api<T>(as: string, method: string, path: string, body?: object): Promise<T> {
    const headers = { authorization: `Basic ${btoa(`${as}:${password}`)}`, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: HTTP ${response.status} ${text}`);
    return JSON.parse(text || 'null');
  }

  async function addUser(login: string): Promise<User> {
    const fields = { username: login, email: `${login}@example.com`, password, must_change_password: false };
    return { login, id: (await api<User>('admin', 'POST', '/admin/users', fields)).id };
  }

  const users = {
    maintainer: await addUser('maintainer'),
    outsider: await addUser('outsider'),
    bot: await addUser('bot'),
  };
  const scopes = ['write:repository', 'write:issue', 'read:user', 'read:organization'];
  const { sha1: token } = await api<{ sha1: string }>('bot', 'POST', '/users/bot/tokens', { name: 'tests', scopes });
  const remote = (as: string, repository: string) => `${url.replace('//', `//${as}:${password}@`)}/${repository}.git`;
  let count = 0;

  /** A new repository, which belongs to the maintainer or to an organization that the maintainer owns. */
  async function repository({ organization = '' } = {}): Promise<ForgeDriver> {
    const name = `infra-${++count}`;
    const fullName = `${organization || 'maintainer'}/${name}`;
    const repo = `/repos/${fullName}`;
    const call = <T>(method: string, path: string, body?: object) => api<T>('maintainer', method, repo + path, body);
    const home = organization ? `/orgs/${organization}/repos` : '/user/repos';
    await api('maintainer', 'POST', home, { name, default_branch: 'main' });
    await call('PUT', '/collaborators/bot', { permission: 'write' });
    const origin = remote('maintainer', fullName);
    const copy = await workingCopy(join(dir, 'copies', name), origin);
    const forked = new Set<string>();

    async function sendToFork(branch: string, force?: boolean) {
      if (forked.size === 0) await api('outsider', 'POST', `${repo}/forks`, {});
      forked.add(branch);
      await copy.send(remote('outsider', `outsider/${name}`), branch, force);
    }

    const driver: ForgeDriver = {
      provider: 'gitea',
      apiUrl: url,
      repository: fullName,
      cloneUrl: `${url}/${fullName}.git`,
      token,
      users,
      async push(branch, files, options = {}) {
        const commit = await copy.commit(branch, files, options);
        if (options.fork ?? forked.has(branch)) await sendToFork(branch, options.force);
        else await copy.send(origin, branch, options.force);
        return commit;
      },
      async open(branch, { fork = forked.has(branch), as = fork ? users.outsider : users.maintainer, base } = {}) {
        if (fork && !forked.has(branch)) await sendToFork(branch);
        const fields = { title: branch, head: fork ? `outsider:${branch}` : branch, base: base ?? 'main' };
        return (await api<{ number: number }>(as.login, 'POST', `${repo}/pulls`, fields)).number;
      },
      comment: async (number, body, as = users.maintainer) =>
        (await api<{ id: number }>(as.login, 'POST', `${repo}/issues/${number}/comments`, { body })).id,
      deleteComment: (_number, id) => call('DELETE', `/issues/comments/${id}`),
      async comments(number) {
        const listed = await call<{ id: number; user: User; body: string }[]>('GET', `/issues/${number}/comments`);
        return listed.map(({ id, user, body }) => ({ id, author: user.login, body }));
      },
      async statuses(commit) {
        const newest = new Map<string, CommitStatus>();
        for (let page = 1; ; page++) {
          const listed = await call<ListedStatus[]>('GET', `/commits/${commit}/statuses?sort=leastindex&page=${page}`);
          if (listed.length === 0) return [...newest.values()];
          for (const { context, status: state, description, target_url: url } of listed) {
            if (!newest.has(context)) newest.set(context, { context, state, description, ...(url ? { url } : {}) });
          }
        }
      },
      async merge(number, style = 'merge') {
        const Do = style === 'fast-forward' ? 'fast-forward-only' : style;
        // Gitea refuses while it is still looking for conflicts.
        const merge = () => call('POST', `/pulls/${number}/merge`, { Do });
        await retry(merge, (error) => /try again later/i.test(String(error)));
        const { base } = await call<{ base: { ref: string } }>('GET', `/pulls/${number}`);
        return (await copy.git('ls-remote', origin, `refs/heads/${base.ref}`)).slice(0, 40);
      },
      async close(number) {
        await call('PATCH', `/pulls/${number}`, { state: 'closed' });
      },
      async addWebhook(target, secret) {
        const config = { url: target, content_type: 'json', secret };
        const events = ['push', 'pull_request', 'issue_comment'];
        await call('POST', '/hooks', { type: 'gitea', active: true, events, config });
      },
    };
    await driver.push('main', { 'README.md': 'Infrastructure\n' });
    // The first push is taken in by a queue, and until then the repository counts as empty.
    await retry(async () => {
      if ((await call<{ empty: boolean }>('GET', '')).empty) throw new Error(`${fullName} is still empty.`);
    });
    return driver;
  }

  return { url, users, api, addUser, repository, stop };
}
