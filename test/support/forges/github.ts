// A mock of GitHub Enterprise Server, written from GitHub's REST and webhook reference.
import { createHmac, generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import { hostedForge, users } from './hosted.ts';
import { barePages, reply } from './rest.ts';

const repository = 'acme/infra';
const baseRepo = { id: 1, full_name: repository };
const app = { id: 7, installation: 42, slug: 'planner', user: { login: 'planner[bot]', id: 14 } };
const toSecond = (date) => date.toISOString().replace(/\.\d+/, '');

const listedPull = (pull) => ({
  number: pull.number,
  state: pull.state === 'open' ? 'open' : 'closed',
  user: pull.author,
  head: { ref: pull.branch, sha: pull.head, repo: pull.fork ? { id: 2, full_name: 'outsider/infra' } : baseRepo },
  base: { ref: pull.base, sha: pull.baseTip, repo: baseRepo },
  updated_at: toSecond(pull.updated),
  merged_at: pull.merge ? toSecond(pull.merge.at) : null,
  // There is no merge_commit_sha, as in the API's newest version.
});
const fullPull = (pull) => ({ ...listedPull(pull), merged: !!pull.merge, merged_by: pull.merge?.by ?? null });
const showComment = ({ id, author, body }) => ({ id, user: author, body });
const showStatus = ({ id, context, state, description, url }) => ({
  id,
  context,
  state,
  description,
  target_url: url ?? null,
});

function payloadOf({ type, pull, comment, branch, commit }) {
  if (type === 'push') return ['push', { ref: `refs/heads/${branch}`, after: commit }];
  if (type === 'queued') return ['merge_group', { action: 'checks_requested', merge_group: { head_sha: commit } }];
  if (type === 'comment') {
    const issue = { number: pull.number, pull_request: { merged_at: null } };
    return ['issue_comment', { action: 'created', issue, comment: showComment(comment) }];
  }
  const action = { pushed: 'synchronize', merged: 'closed' }[type] ?? type;
  return ['pull_request', { action, number: pull.number, pull_request: fullPull(pull) }];
}

const dialect = {
  provider: 'github',
  repository,
  pullRef: (number) => `refs/pull/${number}/head`,
  pageOf: barePages((next) => (next ? { link: `<${next}>; rel="next"` } : {})),
  limited: ({ kind, seconds, until }) =>
    kind === 'primary'
      ? reply(
          403,
          { message: 'API rate limit exceeded' },
          { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': Math.ceil(until / 1000) },
        )
      : reply(403, { message: 'You have exceeded a secondary rate limit' }, { 'retry-after': seconds }),
  delivery(event, secret) {
    const [name, payload] = payloadOf(event);
    const body = JSON.stringify({ ...payload, repository: baseRepo });
    const headers = {
      'content-type': 'application/json',
      'x-github-event': name,
      'x-github-delivery': randomUUID(),
      'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
    };
    return { headers, body };
  },
};

/** Runs until the test ends. The driver also has `appSecret()`, the keys of an installed App, and more below. */
export async function startGitHub(options) {
  const host = await hostedForge(dialect, options);
  const { route, find } = host;
  const repo = `/api/v3/repos/${repository}`;
  const invalid = () => reply(422, { message: 'Validation Failed' });
  const tooLong = (body) => [...body].length > 65_536;

  route('GET', '/api/v3/user', ({ user }) =>
    user === app.user ? reply(403, { message: 'Resource not accessible by integration' }) : user,
  );
  route('GET', repo, () => baseRepo);
  route('GET', `${repo}/pulls`, ({ query }) =>
    host.pulls
      .map(listedPull)
      .filter(({ state }) => ['all', state].includes(query.get('state') ?? 'open'))
      .reverse(),
  );
  route('GET', `${repo}/pulls/*`, (_, number) => find(number) && fullPull(find(number)));
  route('GET', `${repo}/compare/*...*`, async (_, base, head) => {
    const sha = await host.mergeBase(base, head);
    return sha && { merge_base_commit: { sha } };
  });
  route('GET', `${repo}/issues/*/events`, (_, number) => {
    const { merge } = find(number);
    const merged = merge ? [{ event: 'merged', commit_id: merge.commit }] : [];
    return [{ event: 'referenced', commit_id: 'e'.repeat(40) }, ...merged, { event: 'closed', commit_id: null }];
  });
  route('GET', `${repo}/git/matching-refs/heads/*`, async (_, prefix) => {
    const lines = await host.git('for-each-ref', '--format=%(refname) %(objectname)');
    return [...lines.matchAll(/^(\S+) (\S+)$/gm)]
      .filter(([, ref]) => ref.startsWith(`refs/heads/${prefix}`))
      .map(([, ref, sha]) => ({ ref, object: { type: 'commit', sha } }));
  });
  route('GET', `${repo}/issues/*/comments`, (_, number) => {
    const written = host.comments.filter((comment) => comment.number === Number(number) && !comment.system);
    return find(number) && written.map(showComment);
  });
  route('POST', `${repo}/issues/*/comments`, ({ user, body: { body } }, number) =>
    tooLong(body) ? invalid() : find(number) && showComment(host.addComment(find(number), body, user)),
  );
  route('PATCH', `${repo}/issues/comments/*`, ({ body: { body } }, id) => {
    const comment = host.comments.find((candidate) => candidate.id === Number(id));
    return tooLong(body) ? invalid() : comment && showComment(Object.assign(comment, { body }));
  });
  route('GET', `${repo}/collaborators/*/permission`, (_, login) => {
    const role = { maintainer: 'maintain', bot: 'write' }[login];
    return users[login] && { permission: role ? 'write' : 'read', role_name: role ?? 'read', user: users[login] };
  });
  route('GET', `${repo}/commits/*/statuses`, (_, commit) =>
    host.statuses
      .filter((status) => status.commit === commit)
      .map(showStatus)
      .reverse(),
  );
  route('POST', `${repo}/statuses/*`, async ({ body: { context, state, description, target_url: url } }, commit) => {
    const valid = ['error', 'failure', 'pending', 'success'].includes(state) && [...description].length <= 140;
    if (!valid || !(await host.mergeBase(commit, commit))) return invalid();
    return showStatus(host.addStatus({ commit, context, state, description, url }));
  });

  let keys;
  function isApp(jwt = '') {
    const [header, claims, signature = ''] = jwt.split('.');
    const signed = Buffer.from(`${header}.${claims}`);
    if (!keys || !verify('sha256', signed, keys.publicKey, Buffer.from(signature, 'base64url'))) return false;
    const [{ alg }, { iss, iat, exp }] = [header, claims].map((part) => JSON.parse(Buffer.from(part, 'base64url')));
    const now = Date.now() / 1000;
    return alg === 'RS256' && Number(iss) === app.id && iat <= now && now < exp && exp <= now + 600;
  }
  function appRoute(method, path, handler) {
    const refused = () => reply(401, { message: 'A JSON web token could not be decoded' });
    route(method, `/api/v3${path}`, ({ bearer }) => (isApp(bearer) ? handler() : refused()), { anonymous: true });
  }
  appRoute('GET', '/app', () => ({ id: app.id, slug: app.slug }));
  appRoute('POST', `/app/installations/${app.installation}/access_tokens`, () => {
    const body = { token: host.grant(app.user, 3600), expires_at: toSecond(new Date(Date.now() + 3_600_000)) };
    // Node's own Date header ignores a test's clock.
    return reply(201, body, { date: new Date().toUTCString() });
  });

  function appSecret() {
    keys ??= generateKeyPairSync('rsa', { modulusLength: 2048 });
    return {
      githubAppID: String(app.id),
      githubAppInstallationID: String(app.installation),
      githubAppPrivateKey: keys.privateKey.export({ type: 'pkcs1', format: 'pem' }),
    };
  }

  let lastQueued;
  /** Adds a pull request to the merge queue, and returns the commit of its merge group. */
  async function enqueue(number) {
    const { head, base } = find(number);
    const parent = lastQueued ?? (await host.git('rev-parse', base));
    const tree = await host.git('merge-tree', '--write-tree', parent, head);
    lastQueued = await host.git('commit-tree', tree, '-p', parent, '-p', head, '-m', `Merge pull request #${number}`);
    await host.git('update-ref', `refs/heads/gh-readonly-queue/${base}/pr-${number}-${parent}`, lastQueued);
    host.emit({ type: 'queued', commit: lastQueued });
    return lastQueued;
  }

  return { ...host.driver, appSecret, installationToken: () => host.grant(app.user, 3600), enqueue };
}
