// What the mocks of hosted forges share: a real Git repository, pull requests, tokens and webhooks.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { tempDir } from '../files.ts';
import { gitHttpServer } from '../git/servers.ts';
import { gitIn, workingCopy } from './driver.ts';
import { restServer } from './rest.ts';

const defaultUsers = {
  maintainer: { login: 'maintainer', id: 11 },
  outsider: { login: 'outsider', id: 12 },
  bot: { login: 'bot', id: 13 },
};

export { defaultUsers as users };

/**
 * `dialect` has what differs: `provider`, `repository`, `pullRef(number)`, `limited(limit)`, which gives the
 * reply while a rate limit holds, and `delivery(event, secret)`, which gives a webhook's headers and body. It
 * may have its own `users`, a `gitPath` and an `apiPath`, a `forkPath` at which the fork is served, and what
 * `restServer` takes.
 */
export async function hostedForge(dialect, { pageSize = 5 } = {}) {
  const dir = tempDir();
  const { users = defaultUsers, gitPath = `${dialect.repository}.git`, apiPath = '', forkPath } = dialect;
  const served = forkPath ? [gitPath, forkPath] : [gitPath];
  for (const path of served)
    await gitIn(dir)('init', '--quiet', '--bare', '--template=', '--initial-branch=main', path);
  const bare = join(dir, gitPath);
  const git = gitIn(bare);
  const copy = await workingCopy(join(dir, 'copy'), bare);
  const [pulls, comments, deletedComments, statuses, hooks] = [[], [], [], [], []];
  const forked = new Set();
  const tokens = new Map();
  let lastId = 100;

  function grant(user, seconds = Infinity) {
    const token = `token-${randomUUID()}`;
    tokens.set(token, { user, expires: Date.now() + seconds * 1000 });
    return token;
  }
  const holder = (token) => (tokens.get(token)?.expires > Date.now() ? tokens.get(token).user : undefined);
  const rest = restServer({ ...dialect, pageSize, holder });

  function intercept(request, response) {
    if (!served.some((path) => request.url.startsWith(`/${path}/`))) return rest.handle(request, response);
    const basic = request.headers.authorization?.replace('Basic ', '');
    return basic !== undefined && !holder(atob(basic).split(':')[1]) && response.writeHead(401).end();
  }
  const { url, requests: allRequests } = await gitHttpServer(dir, { intercept });

  /** As on a forge, nobody waits for a delivery, and one that fails is not repeated. */
  function emit(event) {
    for (const hook of hooks) {
      fetch(hook.url, { method: 'POST', ...dialect.delivery(event, hook.secret, driver) })
        .then((response) => response.arrayBuffer())
        .catch(() => {});
    }
  }

  const find = (number) => pulls[Number(number) - 1];
  const tipOf = (branch) => git('rev-parse', `refs/heads/${branch}`);
  const mergeBase = (a, b) => git('merge-base', '--end-of-options', a, b).catch(() => undefined);

  async function follow(pull) {
    await copy.send(bare, pull.branch, true, dialect.pullRef(pull.number));
    if (pull.fork && forkPath) await copy.send(join(dir, forkPath), pull.branch, true);
    const [head, baseTip] = [await copy.resolve(pull.branch), await tipOf(pull.base)];
    Object.assign(pull, { head, baseTip, mergeBase: await mergeBase(baseTip, head), updated: new Date() });
    pull.pushes = [...(pull.pushes ?? []), { head, mergeBase: pull.mergeBase }];
  }

  /** Newest first, as `{ id, parents }`. */
  async function commitsBetween(since, until) {
    const lines = await git('rev-list', '--parents', '--end-of-options', `${since}..${until}`);
    return (lines.match(/.+/g) ?? []).map((line) => line.split(' ')).map(([id, ...parents]) => ({ id, parents }));
  }

  function addComment(pull, body, author, system = false) {
    const comment = { id: ++lastId, number: pull.number, author, body, system, at: new Date() };
    comments.push(comment);
    pull.updated = new Date();
    if (!system) emit({ type: 'comment', pull, comment });
    return comment;
  }

  async function mergeInCopy(pull, style) {
    await copy.git('fetch', '--quiet', bare, pull.base);
    await copy.git('checkout', '--quiet', '--detach', style === 'rebase' ? pull.head : 'FETCH_HEAD');
    if (style === 'rebase') await copy.git('rebase', '--quiet', await tipOf(pull.base));
    else {
      const flag = { merge: '--no-ff', squash: '--squash', 'fast-forward': '--ff-only' }[style];
      await copy.git('merge', '--quiet', '--no-edit', flag, pull.head);
      if (style === 'squash') await copy.git('commit', '--quiet', '--allow-empty', '--message', pull.branch);
    }
    return copy.git('rev-parse', 'HEAD');
  }

  const driver = {
    provider: dialect.provider,
    apiUrl: url + apiPath,
    repository: dialect.repository,
    cloneUrl: `${url}/${gitPath}`,
    token: grant(users.bot),
    users,
    async push(branch, files, options = {}) {
      const commit = await copy.commit(branch, files, options);
      if (options.fork) forked.add(branch);
      if (!forked.has(branch)) {
        await copy.send(bare, branch, options.force);
        emit({ type: 'push', branch, commit });
      }
      for (const pull of pulls.filter((open) => open.branch === branch && open.state === 'open')) {
        await follow(pull);
        addComment(pull, 'added 1 commit', pull.author, true);
        emit({ type: 'pushed', pull });
      }
      return commit;
    },
    async open(branch, { fork = forked.has(branch), as = fork ? users.outsider : users.maintainer, base } = {}) {
      const pull = { number: pulls.length + 1, state: 'open', branch, base: base ?? 'main', fork, author: as };
      if (fork) forked.add(branch);
      await follow(pull);
      pulls.push(pull);
      emit({ type: 'opened', pull });
      return pull.number;
    },
    async retarget(number, base) {
      await follow(Object.assign(find(number), { base }));
      emit({ type: 'pushed', pull: find(number) });
    },
    comment: async (number, body, as = users.maintainer) => addComment(find(number), body, as).id,
    async deleteComment(_number, id) {
      const index = comments.findIndex((comment) => comment.id === id);
      if (index === -1) throw new Error(`There is no comment ${id}.`);
      deletedComments.push(...comments.splice(index, 1));
    },
    comments: async (number) =>
      comments
        .filter((comment) => comment.number === number && !comment.system)
        .map(({ id, author, body }) => ({ id, author: author.login, body })),
    statuses: async (commit) =>
      newestStatuses(commit).map(({ context, state, description, url }) => ({
        context,
        state: state === 'failed' ? 'failure' : state,
        description,
        ...(url ? { url } : {}),
      })),
    /** `meanwhile` runs when the base branch has the merge, and the pull request is still open. */
    async merge(number, style = 'merge', meanwhile = async () => {}) {
      const pull = find(number);
      const commit = await mergeInCopy(pull, style);
      await copy.git('push', '--quiet', bare, `${commit}:refs/heads/${pull.base}`);
      await meanwhile();
      const merge = { commit, style, by: users.maintainer, at: new Date() };
      Object.assign(pull, { state: 'merged', merge, updated: merge.at });
      // GitLab rebases the source branch itself, and then fast-forwards to it.
      if (style === 'rebase' && dialect.provider === 'gitlab') {
        await git('update-ref', dialect.pullRef(number), commit);
        pull.head = commit;
      }
      emit({ type: 'push', branch: pull.base, commit });
      emit({ type: 'merged', pull });
      return commit;
    },
    async close(number) {
      emit({ type: 'closed', pull: Object.assign(find(number), { state: 'closed', updated: new Date() }) });
    },
    async addWebhook(url, secret) {
      hooks.push({ url, secret });
    },

    /** Each request to the API, as `{ method, url, status, headers }`. */
    requests: rest.requests,
    /** The options with which `fetch` sends the webhook of a push. */
    pushDelivery: (secret) => ({ method: 'POST', ...dialect.delivery({ type: 'push' }, secret, driver) }),
    /** The URL of each request to the API or to Git. */
    urls: () => allRequests.map((request) => request.url),
    /** Refuses requests for so many seconds, as a `primary` or `secondary` limit. No arguments lift it. */
    rateLimit: rest.rateLimit,
    /** From now on, requests whose method and path match get this status. */
    deny: rest.deny,
    /** All that were ever set on the commit, oldest first. */
    everyStatus: (commit) => statuses.filter((status) => status.commit === commit),
    revokeTokens: () => tokens.clear(),
  };

  const newestStatuses = (commit) => [
    ...new Map(
      statuses.filter((status) => status.commit === commit).map((status) => [status.context, status]),
    ).values(),
  ];
  function addStatus(status) {
    statuses.push({ id: ++lastId, ...status });
    return statuses.at(-1);
  }

  await driver.push('main', { 'README.md': 'Infrastructure\n' });
  const records = {
    pulls,
    comments,
    deletedComments,
    statuses,
    commitsBetween,
    find,
    addComment,
    addStatus,
    newestStatuses,
  };
  return { driver, route: rest.route, emit, git, mergeBase, grant, ...records };
}
