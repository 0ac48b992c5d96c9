// A mock of Bitbucket Cloud, written from its REST 2.0, OAuth2 and webhook reference.
import { randomUUID } from 'node:crypto';
import { hostedForge } from '../hosted.ts';
import { basicIn, reply } from '../rest.ts';
import { buildsOf, pullStates, signedDelivery } from './shared.ts';

const [repository, fork] = ['acme/infra', 'outsider/infra'];
const account = (name) => ({ login: `557058:${name}`, id: `{${randomUUID()}}`, name });
const users = { maintainer: account('maintainer'), outsider: account('outsider'), bot: account('bot') };
const accessToken = account('access-token');
const email = 'bot@example.com';

const failure = (status, message, headers) => reply(status, { type: 'error', error: { message } }, headers);
const showUser = (user) => ({
  type: user === accessToken ? 'app_user' : 'user',
  uuid: user.id,
  account_id: user.login,
  nickname: user.name,
});
const short = (hash) => ({ type: 'commit', hash: hash.slice(0, 12) });
const showCommit = ({ id, parents = [] }) => ({ hash: id, parents: parents.map((hash) => ({ hash })) });
const showPull = (pull) => ({
  id: pull.number,
  state: pullStates[pull.state],
  author: showUser(pull.author),
  source: {
    branch: { name: pull.branch },
    commit: short(pull.head),
    repository: { full_name: pull.fork ? fork : repository },
  },
  destination: { branch: { name: pull.base }, commit: short(pull.baseTip), repository: { full_name: repository } },
  updated_on: pull.updated.toISOString().replace('Z', '000+00:00'),
  merge_commit: pull.merge ? short(pull.merge.commit) : null,
  closed_by: pull.merge ? showUser(pull.merge.by) : null,
});

const events = {
  opened: 'pullrequest:created',
  pushed: 'pullrequest:updated',
  merged: 'pullrequest:fulfilled',
  closed: 'pullrequest:rejected',
  comment: 'pullrequest:comment_created',
  push: 'repo:push',
};

const dialect = {
  provider: 'bitbucket',
  repository,
  users,
  forkPath: `${fork}.git`,
  // Only the mock knows of this one.
  pullRef: (number) => `refs/internal/${number}`,
  tokenIn(headers) {
    const [user, password] = basicIn(headers);
    return user === email ? password : /^Bearer (.*)/.exec(headers.authorization)?.[1];
  },
  unauthorized: () => failure(401, 'Token is invalid, expired, or not supported for this endpoint.'),
  pageOf(items, url, pageSize) {
    const [page, asked] = [url.searchParams.get('page') ?? 1, url.searchParams.get('pagelen') ?? 10].map(Number);
    if (asked > (url.pathname.endsWith('/pullrequests') ? 50 : 100)) return failure(400, 'Invalid pagelen');
    const pagelen = Math.min(asked, pageSize);
    const next = new URL(url);
    next.searchParams.set('page', page + 1);
    const values = items.slice((page - 1) * pagelen, page * pagelen);
    return reply(200, { values, page, pagelen, next: items.length > page * pagelen ? next : undefined });
  },
  limited: ({ kind, seconds }) =>
    failure(
      429,
      'Rate limit for this resource has been exceeded',
      kind === 'primary' ? { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': seconds } : { 'retry-after': seconds },
    ),
  delivery: ({ type, pull }, secret) =>
    signedDelivery(
      events[type],
      { repository: { full_name: repository }, pullrequest: pull && showPull(pull) },
      secret,
    ),
};

/**
 * Runs until the test ends. The bot is an administrator. The driver also has `oauthSecret()`, the bot's `email`, and
 * `accessToken()`, which gives one for the repository that belongs to no user and may not read permissions.
 */
export async function startBitbucketCloud(options) {
  const host = await hostedForge(dialect, options);
  const { route, find } = host;
  const repo = `/2.0/repositories/${repository}`;
  const builds = buildsOf(host, 40);
  await host.git('config', 'uploadpack.hideRefs', 'refs/internal');
  const commentsOf = (number) =>
    [...host.comments, ...host.deletedComments].filter((each) => each.number === Number(number) && !each.system);
  const commentAt = (number, id) => commentsOf(number).find((each) => each.id === Number(id));
  function showComment(comment) {
    const deleted = host.deletedComments.includes(comment);
    return { id: comment.id, user: showUser(comment.author), content: { raw: deleted ? '' : comment.body }, deleted };
  }
  const counted = (pull) => ({ ...showPull(pull), comment_count: commentsOf(pull.number).length });
  const notForTokens = () => failure(403, 'This API is not accessible by this authentication mechanism');

  route('GET', '/2.0/user', ({ user }) => (user === accessToken ? notForTokens() : showUser(user)));
  route('GET', repo, () => ({ full_name: repository }));
  route('GET', `${repo}/pullrequests`, ({ query }) =>
    host.pulls.map(counted).filter(({ state }) => state === (query.get('state') ?? 'OPEN')),
  );
  route('GET', `${repo}/pullrequests/*`, (_, number) => find(number) && counted(find(number)));
  route('GET', `${repo}/pullrequests/*/commits`, async (_, number) => {
    const { baseTip, head } = find(number);
    return (await host.commitsBetween(baseTip, head)).map(showCommit);
  });
  route('GET', `${repo}/commit/*`, async (_, name) => {
    const id = await host.mergeBase(name, name);
    return id && showCommit({ id });
  });
  route('GET', `${repo}/merge-base/*..*`, async (_, a, b) => {
    const id = await host.mergeBase(a, b);
    return id && showCommit({ id });
  });
  route('GET', `${repo}/pullrequests/*/comments`, (_, number) => find(number) && commentsOf(number).map(showComment));
  route('POST', `${repo}/pullrequests/*/comments`, ({ user, body }, number) => {
    return find(number) && showComment(host.addComment(find(number), body.content.raw, user));
  });
  route('GET', `${repo}/pullrequests/*/comments/*`, (_, ...at) => commentAt(...at) && showComment(commentAt(...at)));
  route('PUT', `${repo}/pullrequests/*/comments/*`, ({ user, body }, ...at) => {
    const comment = commentAt(...at);
    if (comment && comment.author !== user) return failure(403, 'Forbidden');
    return comment && showComment(Object.assign(comment, { body: body.content.raw }));
  });
  route('GET', '/2.0/workspaces/acme/permissions/repositories/infra', ({ user, query }) => {
    if (user !== users.bot) return failure(403, 'Forbidden');
    const levels = { maintainer: 'write', bot: 'admin', outsider: 'read' };
    return Object.values(users)
      .filter(({ id }) => query.get('q') === `user.uuid="${id}"`)
      .map((each) => ({ permission: levels[each.name], user: showUser(each) }));
  });
  // Only the fork knows its commits.
  const homeOf = (commit) => (host.pulls.some((pull) => pull.fork && pull.head === commit) ? fork : repository);
  for (const name of [repository, fork]) {
    const statuses = `/2.0/repositories/${name}/commit/*/statuses`;
    route('GET', statuses, (_, commit) => homeOf(commit) === name && builds.list(commit));
    route('POST', `${statuses}/build`, ({ body }, commit) => {
      if (homeOf(commit) !== name) return undefined;
      if (!new URL(body.url).hostname.includes('.')) return failure(400, 'url: Enter a valid URL.');
      return builds.add(commit, body) ? body : failure(400, 'Bad request');
    });
  }

  const [client, refreshTokens] = [{ id: 'consumer', secret: randomUUID() }, new Set()];
  const newRefreshToken = () => [...refreshTokens.add(randomUUID())].at(-1);
  function refresh({ body, headers }) {
    if (basicIn(headers).join() !== `${client.id},${client.secret}`)
      return reply(400, { error: 'unauthorized_client' });
    if (!refreshTokens.delete(body.refresh_token)) return reply(400, { error: 'invalid_request' });
    return reply(200, {
      access_token: host.grant(users.bot, 7200),
      refresh_token: newRefreshToken(),
      expires_in: 7200,
    });
  }
  route('POST', '/site/oauth2/access_token', refresh, { anonymous: true });

  return {
    ...host.driver,
    email,
    accessToken: () => host.grant(accessToken),
    oauthSecret: () => ({
      oauthClientID: client.id,
      oauthClientSecret: client.secret,
      oauthRefreshToken: newRefreshToken(),
    }),
  };
}
