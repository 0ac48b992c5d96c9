// A mock of Azure DevOps Server, written from the OpenAPI description of its REST API 7 and its service hook samples.
import { randomUUID } from 'node:crypto';
import { hostedForge } from './hosted.ts';
import { basicIn, reply } from './rest.ts';

const identity = (name) => ({ login: `${name}@example.com`, id: randomUUID() });
const users = { maintainer: identity('maintainer'), outsider: identity('outsider'), bot: identity('bot') };
const repository = { id: randomUUID(), name: 'infra', project: { id: randomUUID(), name: 'Cloud Platform' } };
const states = { pending: 'pending', succeeded: 'success', failed: 'failure' };

const listOf = (value) => reply(200, { count: value.length, value });
const showUser = ({ id, login }) => ({ id, uniqueName: login });
const descriptorOf = ({ login }) => `Microsoft.IdentityModel.Claims.ClaimsIdentity;tenant\\${login}`;
const showPull = (pull) => ({
  pullRequestId: pull.number,
  status: { open: 'active', merged: 'completed', closed: 'abandoned' }[pull.state],
  createdBy: showUser(pull.author),
  sourceRefName: pull.fork ? `refs/pull/${pull.number}/source` : `refs/heads/${pull.branch}`,
  targetRefName: `refs/heads/${pull.base}`,
  forkSource: pull.fork ? { name: `refs/heads/${pull.branch}`, repository: { id: 'fork' } } : undefined,
  lastMergeSourceCommit: { commitId: pull.head },
  lastMergeTargetCommit: { commitId: pull.baseTip },
  // Until the merge, this is a trial merge.
  lastMergeCommit: { commitId: pull.merge?.commit ?? 'e'.repeat(40) },
  closedBy: pull.merge && showUser(pull.merge.by),
  closedDate: pull.merge?.at,
});

const events = {
  push: 'git.push',
  opened: 'git.pullrequest.created',
  comment: 'ms.vss-code.git-pullrequest-comment-event',
};

const dialect = {
  provider: 'azure',
  repository: 'acme/Cloud Platform/infra',
  gitPath: 'tfs/acme/Cloud%20Platform/_git/infra',
  apiPath: '/tfs',
  users,
  pullRef: (number) => `refs/pull/${number}/source`,
  tokenIn: (headers) => basicIn(headers)[1],
  unauthorized: (headers) => (headers['x-tfs-fedauthredirect'] === 'Suppress' ? reply(401) : reply(203, 'Sign in')),
  refuse: ({ searchParams }) =>
    !searchParams.has('api-version') && reply(400, { message: 'No api-version was supplied.' }),
  pageOf(items, { searchParams }) {
    const skip = Number(searchParams.get('$skip'));
    return listOf(items.slice(skip, skip + Number(searchParams.get('$top') ?? 101)));
  },
  limited: ({ seconds }) =>
    reply(429, { message: 'TF400733: The request has been canceled.' }, { 'retry-after': seconds }),
  delivery({ type, pull }, secret, { cloneUrl }) {
    const subject = { ...(pull && showPull(pull)), repository: { ...repository, remoteUrl: cloneUrl } };
    const resource = type === 'comment' ? { comment: {}, pullRequest: subject } : subject;
    return {
      headers: { 'content-type': 'application/json', authorization: `Basic ${btoa(`hook:${secret}`)}` },
      body: JSON.stringify({ publisherId: 'tfs', eventType: events[type] ?? 'git.pullrequest.updated', resource }),
    };
  },
};

/**
 * Runs until the test ends. Each comment has a thread of its own. The driver also has `codeToken()`, which gives a token
 * with no scope but Code, and `copyPull(number)`, which lists one more like it.
 */
export async function startAzure(options) {
  const host = await hostedForge(dialect, options);
  const { route, find } = host;
  const organization = '/tfs/acme';
  const repo = `${organization}/Cloud%20Platform/_apis/git/repositories/infra`;
  const codeOnly = host.grant(users.bot);
  const commentsOf = (number) =>
    [...host.comments, ...host.deletedComments].filter((each) => each.number === Number(number));
  const commentAt = (number, thread) => commentsOf(number).find((each) => each.id === Number(thread));
  function showComment(comment) {
    const { author, body, system, at } = comment;
    const content = host.deletedComments.includes(comment) ? { isDeleted: true } : { content: body };
    return { id: 1, author: showUser(author), commentType: system ? 'system' : 'text', publishedDate: at, ...content };
  }
  const showThread = (comment) => ({ id: comment.id, isDeleted: false, comments: [showComment(comment)] });

  route('GET', `${organization}/_apis/connectionData`, ({ user, query }) =>
    query.get('api-version').includes('-preview')
      ? { authenticatedUser: { id: user.id } }
      : reply(400, { message: 'It is under preview.' }),
  );
  route('GET', repo, () => repository);
  route('GET', `${repo}/pullrequests`, ({ query }) =>
    host.pulls.map(showPull).filter(({ status }) => status === (query.get('searchCriteria.status') ?? 'active')),
  );
  route('GET', `${repo}/pullrequests/*`, (_, number) => find(number) && showPull(find(number)));
  route('GET', `${repo}/pullrequests/*/iterations`, (_, number) =>
    listOf(
      find(number).pushes.map(({ head, mergeBase }, index) => ({
        id: index + 1,
        sourceRefCommit: { commitId: head },
        commonRefCommit: { commitId: mergeBase },
      })),
    ),
  );
  route('GET', `${repo}/commits/*/mergebases`, async ({ query }, commit) => {
    const commitId = await host.mergeBase(commit, query.get('otherCommitId'));
    return commitId && listOf([{ commitId }]);
  });
  route(
    'GET',
    `${repo}/pullrequests/*/threads`,
    (_, number) => find(number) && listOf(commentsOf(number).map(showThread)),
  );
  route('POST', `${repo}/pullrequests/*/threads`, ({ user, body }, number) => {
    return find(number) && showThread(host.addComment(find(number), body.comments[0].content, user));
  });
  route(
    'GET',
    `${repo}/pullrequests/*/threads/*/comments/1`,
    (_, ...at) => commentAt(...at) && showComment(commentAt(...at)),
  );
  route('PATCH', `${repo}/pullrequests/*/threads/*/comments/1`, ({ body }, ...at) =>
    host.comments.includes(commentAt(...at))
      ? showComment(Object.assign(commentAt(...at), { body: body.content }))
      : reply(400, { message: 'A deleted comment cannot be updated.' }),
  );
  route('GET', `${repo}/pullrequests/*/statuses`, (_, number) =>
    listOf(host.statuses.filter(({ pull }) => pull === number).map(({ id, posted }) => ({ id, ...posted }))),
  );
  route('POST', `${repo}/pullrequests/*/statuses`, ({ body: posted }, pull) => {
    const { context, state, description, targetUrl: url, iterationId } = posted;
    const commit = find(pull).pushes[iterationId - 1]?.head;
    if (!commit || !states[state]) return reply(400, { message: 'The status is not valid.' });
    host.addStatus({
      commit,
      context: `${context.genre}/${context.name}`,
      state: states[state],
      description,
      url,
      pull,
      posted,
    });
    return posted;
  });

  route('GET', `${organization}/_apis/identities`, ({ query, bearer }) => {
    const user = Object.values(users).find(({ id }) => id === query.get('identityIds'));
    return bearer === codeOnly
      ? reply(401)
      : listOf([user ? { id: user.id, descriptor: descriptorOf(user), isActive: true } : null]);
  });
  route('GET', `${organization}/_apis/accesscontrollists/2e9eb7ed-3c0a-47d4-87c1-0ffdd275fd87`, ({ query }) => {
    const [token, descriptor] = [query.get('token'), query.get('descriptors')];
    if (token !== `repoV2/${repository.project.id}/${repository.id}`) return listOf([]);
    // Read and "Contribute to pull requests", and for writers Contribute. All of it comes through groups.
    const effectiveAllow = 2 + 16_384 + (descriptor === descriptorOf(users.outsider) ? 0 : 4);
    const extendedInfo = query.get('includeExtendedInfo') === 'true' ? { effectiveAllow } : undefined;
    return listOf([{ token, acesDictionary: { [descriptor]: { descriptor, allow: 0, deny: 0, extendedInfo } } }]);
  });

  const copyPull = (number) => host.pulls.push({ ...find(number), number: host.pulls.length + 1 });
  return { ...host.driver, codeToken: () => codeOnly, copyPull };
}
