// A mock of Bitbucket Data Center under a context path, written from its REST and webhook reference.
import { hostedForge, users } from '../hosted.ts';
import { reply } from '../rest.ts';
import { buildsOf, pullStates, signedDelivery } from './shared.ts';

const baseRepo = { id: 1, slug: 'infra', project: { key: 'ACME' } };
const forkRepo = { id: 2, slug: 'infra', project: { key: '~OUTSIDER' } };

const failure = (status, message, headers) => reply(status, { errors: [{ context: null, message }] }, headers);
const showUser = ({ login, id }) => ({ name: login, slug: login, id, active: true, type: 'NORMAL' });
const showRef = (name, latestCommit, repository) => ({
  id: `refs/heads/${name}`,
  displayId: name,
  latestCommit,
  repository,
});
const showCommit = ({ id, parents }) => ({ id, parents: parents.map((parent) => ({ id: parent })) });
const showComment = ({ id, author, body, version = 0 }) => ({
  id,
  version,
  author: showUser(author),
  text: body,
  comments: [],
});
const showPull = (pull) => ({
  id: pull.number,
  state: pullStates[pull.state],
  author: { user: showUser(pull.author), role: 'AUTHOR' },
  fromRef: showRef(pull.branch, pull.head, pull.fork ? forkRepo : baseRepo),
  toRef: showRef(pull.base, pull.baseTip, baseRepo),
  updatedDate: pull.updated.getTime(),
  closedDate: pull.merge?.at.getTime(),
});

const events = {
  opened: 'pr:opened',
  pushed: 'pr:from_ref_updated',
  merged: 'pr:merged',
  closed: 'pr:declined',
  comment: 'pr:comment:added',
  push: 'repo:refs_changed',
};

const dialect = {
  provider: 'bitbucketserver',
  repository: 'ACME/infra',
  gitPath: 'bitbucket/scm/acme/infra.git',
  apiPath: '/bitbucket',
  // Only the mock knows of this one.
  pullRef: (number) => `refs/internal/${number}`,
  unauthorized: () => failure(401, 'Authentication failed. Please check your credentials and try again.'),
  pageOf(items, url, pageSize) {
    const start = Number(url.searchParams.get('start'));
    const limit = Math.min(pageSize, Number(url.searchParams.get('limit') ?? 25));
    const isLastPage = items.length <= start + limit;
    const values = items.slice(start, start + limit);
    return reply(200, { values, start, limit, isLastPage, nextPageStart: isLastPage ? undefined : start + limit });
  },
  limited: ({ seconds }) => failure(429, 'Too many requests', { 'retry-after': seconds, 'x-ratelimit-remaining': 0 }),
  delivery: ({ type, pull }, secret) =>
    signedDelivery(events[type], pull ? { pullRequest: showPull(pull) } : { repository: baseRepo }, secret),
};

/**
 * Runs until the test ends. With `stripsHeaders`, it is behind a proxy that drops its own headers. The driver also has
 * `reply(number, id, body)`, which answers a comment.
 */
export async function startBitbucketServer(options) {
  const host = await hostedForge(dialect, options);
  const { route, find } = host;
  const rest = '/bitbucket/rest';
  const repo = `${rest}/api/1.0/projects/ACME/repos/infra`;
  const builds = buildsOf(host, 255);
  await host.git('config', 'uploadpack.hideRefs', 'refs/internal');
  const commentsOf = (number) => host.comments.filter((each) => each.number === Number(number) && !each.system);
  const commentAt = (number, id) => commentsOf(number).find((each) => each.id === Number(id));
  const counted = (pull) => ({ ...showPull(pull), properties: { commentCount: commentsOf(pull.number).length } });
  const tooLong = (text) =>
    text.length >= 32_768 && failure(400, 'Please enter a non-empty value less than 32768 characters');
  const threadOf = (comment) => ({
    ...showComment(comment),
    comments: host.comments.filter(({ parent }) => parent === comment.id).map(threadOf),
  });

  route('GET', repo, ({ user }) => reply(200, baseRepo, options?.stripsHeaders ? {} : { 'x-ausername': user.login }));
  route('GET', `${repo}/pull-requests`, ({ query }) =>
    host.pulls.map(counted).filter(({ state }) => state === (query.get('state') ?? 'OPEN')),
  );
  route('GET', `${repo}/pull-requests/*`, (_, number) => find(number) && counted(find(number)));
  route('GET', `${repo}/pull-requests/*/commits`, async (_, number) => {
    const { baseTip, head } = find(number);
    return (await host.commitsBetween(baseTip, head)).map(showCommit);
  });
  // Since version 7, a pull request's ref is brought up to date only when its changes are looked at.
  route('GET', `${repo}/pull-requests/*/changes`, async (_, number) => {
    await host.git('update-ref', `refs/pull-requests/${number}/from`, find(number).head);
    return [];
  });
  route('GET', `${repo}/commits`, async ({ query }) =>
    (await host.commitsBetween(query.get('since'), query.get('until')).catch(() => undefined))?.map(showCommit),
  );
  route('GET', `${repo}/pull-requests/*/activities`, (_, number) => {
    const { author, merge } = find(number);
    const commented = commentsOf(number)
      .filter(({ parent }) => !parent)
      .map((each) => ({
        action: 'COMMENTED',
        commentAction: 'ADDED',
        user: showUser(each.author),
        comment: threadOf(each),
      }));
    const merged = merge ? [{ action: 'MERGED', user: showUser(merge.by), commit: { id: merge.commit } }] : [];
    return [{ action: 'OPENED', user: showUser(author) }, ...commented, ...merged].reverse();
  });
  route('POST', `${repo}/pull-requests/*/comments`, ({ user, body: { text } }, number) => {
    return tooLong(text) || (find(number) && showComment(host.addComment(find(number), text, user)));
  });
  route('GET', `${repo}/pull-requests/*/comments/*`, (_, ...at) => commentAt(...at) && showComment(commentAt(...at)));
  route('PUT', `${repo}/pull-requests/*/comments/*`, ({ user, body: { text, version } }, ...at) => {
    const comment = commentAt(...at);
    if (comment.author !== user) return failure(401, 'You are not permitted to edit this comment.');
    if (version !== (comment.version ?? 0)) return failure(409, 'The comment is out of date.');
    return tooLong(text) || showComment(Object.assign(comment, { body: text, version: version + 1 }));
  });
  route('GET', `${rest}/api/1.0/users`, ({ query }) => {
    const asked = ['', '.projectKey', '.repositorySlug'].map((part) => query.get(`permission.1${part}`)).join();
    const having =
      asked.toLowerCase() === 'repo_write,acme,infra' ? [users.maintainer, users.bot] : Object.values(users);
    return having.filter(({ login }) => login.includes(query.get('filter'))).map(showUser);
  });
  route('GET', `${rest}/build-status/1.0/commits/*`, (_, commit) => builds.list(commit));
  route('POST', `${repo}/commits/*/builds`, ({ body }, commit) =>
    builds.add(commit, body) ? reply(204) : failure(400, 'The build status is not valid.'),
  );

  const answer = (number, parent, body) =>
    Object.assign(host.addComment(find(number), body, users.maintainer), { parent });
  return { ...host.driver, reply: answer };
}
