// A mock of GitLab, written from its REST, OAuth2 and webhook reference.
import { randomUUID } from 'node:crypto';
import { gitLabPipelines } from './gitlab-pipelines.ts';
import { hostedForge, users } from './hosted.ts';
import { barePages, reply } from './rest.ts';

const repository = 'acme/platform/infra';
const projectFields = { id: 1, path_with_namespace: repository };
const accessLevels = { [users.maintainer.id]: 40, [users.bot.id]: 30, [users.outsider.id]: 20 };

const showUser = ({ id, login }) => ({ id, username: login, state: 'active' });
const showNote = ({ id, author, body, system }) => ({ id, author: showUser(author), body, system });
const showRequest = ({ number, state, author, head, branch, base, fork, updated, merge }) => ({
  id: 1000 + number,
  iid: number,
  state: state === 'open' ? 'opened' : state,
  author: showUser(author),
  sha: head,
  source_branch: branch,
  target_branch: base,
  source_project_id: fork ? 2 : 1,
  target_project_id: 1,
  updated_at: updated.toISOString(),
  merged_at: merge?.at.toISOString() ?? null,
  merge_user: merge ? showUser(merge.by) : null,
  merge_commit_sha: merge?.style === 'merge' ? merge.commit : null,
  squash_commit_sha: merge?.style === 'squash' ? merge.commit : null,
});

function payloadOf({ type, pull, comment, branch, commit }) {
  if (type === 'push') return ['Push Hook', { object_kind: 'push', ref: `refs/heads/${branch}`, after: commit }];
  const request = { id: 1000 + pull.number, iid: pull.number };
  if (type === 'comment') {
    const object_attributes = { id: comment.id, note: comment.body, noteable_type: 'MergeRequest' };
    return ['Note Hook', { object_kind: 'note', object_attributes, merge_request: request }];
  }
  const action = { opened: 'open', pushed: 'update', merged: 'merge', closed: 'close' }[type];
  return ['Merge Request Hook', { object_kind: 'merge_request', object_attributes: { ...request, action } }];
}

const dialect = {
  provider: 'gitlab',
  repository,
  pullRef: (number) => `refs/merge-requests/${number}/head`,
  pageOf: barePages((next) => ({ 'x-next-page': next ? next.searchParams.get('page') : '' })),
  limited({ kind, seconds, until }) {
    const quota = kind === 'primary' ? { 'ratelimit-remaining': 0, 'ratelimit-reset': Math.ceil(until / 1000) } : {};
    return reply(429, { message: 'Retry later' }, { 'retry-after': seconds, ...quota });
  },
  delivery(event, secret) {
    const [name, payload] = payloadOf(event);
    const headers = { 'content-type': 'application/json', 'x-gitlab-event': name, 'x-gitlab-token': secret };
    return { headers, body: JSON.stringify({ ...payload, project: projectFields }) };
  },
};

/** Runs until the test ends. The driver also has `pipelines`, and `oauthSecret()`, the keys of a new application. */
export async function startGitLab(options) {
  const host = await hostedForge(dialect, options);
  const { route, find } = host;
  const project = `/api/v4/projects/${encodeURIComponent(repository)}`;
  const notesOf = (number) => host.comments.filter((comment) => comment.number === Number(number));
  const listed = (pull) => ({
    ...showRequest(pull),
    user_notes_count: notesOf(pull.number).filter(({ system }) => !system).length,
  });

  route('GET', '/api/v4/user', ({ user }) => showUser(user));
  route('GET', project, () => projectFields);
  route('GET', `${project}/merge_requests`, ({ query }) =>
    host.pulls
      .map(listed)
      .filter(({ state }) => ['all', state].includes(query.get('state') ?? 'all'))
      .reverse(),
  );
  route('GET', `${project}/merge_requests/*`, (_, number) => {
    const pull = find(number);
    const diff_refs = { base_sha: pull?.mergeBase, head_sha: pull?.head };
    return pull && { ...listed(pull), diff_refs, head_pipeline: pipelines.headOf(pull.number) ?? null };
  });
  route('GET', `${project}/repository/merge_base`, async ({ query }) => {
    const id = await host.mergeBase(...query.getAll('refs[]'));
    return id ? { id } : reply(400, { message: 'Could not find ref' });
  });
  route('GET', `${project}/merge_requests/*/notes`, ({ query }, number) => {
    const notes = notesOf(number).map(showNote);
    return find(number) && (query.get('sort') === 'asc' ? notes : notes.reverse());
  });
  route('POST', `${project}/merge_requests/*/notes`, ({ user, body }, number) => {
    return find(number) && showNote(host.addComment(find(number), body.body, user));
  });
  route('PUT', `${project}/merge_requests/*/notes/*`, ({ user, body: { body } }, number, id) => {
    const note = notesOf(number).find((candidate) => candidate.id === Number(id));
    if (note && note.author !== user) return reply(403, { message: '403 Forbidden' });
    return note && showNote(Object.assign(note, { body }));
  });
  route('GET', `${project}/members/all/*`, (_, id) => {
    const user = Object.values(users).find((candidate) => candidate.id === Number(id));
    return user && { ...showUser(user), access_level: accessLevels[id] };
  });
  const pipelines = gitLabPipelines(host, project);

  const client = { id: 'application', secret: randomUUID() };
  const refreshTokens = new Set();
  function newRefreshToken() {
    const token = randomUUID();
    refreshTokens.add(token);
    return token;
  }
  function refresh({ body }) {
    const known = body.client_id === client.id && body.client_secret === client.secret;
    if (!known) return reply(401, { error: 'invalid_client' });
    if (body.grant_type !== 'refresh_token' || !refreshTokens.delete(body.refresh_token)) {
      return reply(400, { error: 'invalid_grant' });
    }
    const tokens = { access_token: host.grant(users.bot, 7200), refresh_token: newRefreshToken() };
    return reply(200, { ...tokens, token_type: 'bearer', expires_in: 7200 });
  }
  route('POST', '/oauth/token', refresh, { anonymous: true });

  const oauthSecret = () => ({
    gitlabOAuthClientID: client.id,
    gitlabOAuthClientSecret: client.secret,
    gitlabOAuthRefreshToken: newRefreshToken(),
  });
  return { ...host.driver, oauthSecret, pipelines };
}
