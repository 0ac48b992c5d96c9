import * as z from 'zod';
import { createApi } from '../client/api.ts';
import { memoized } from '../client/credentials.ts';
import { ignore, path, type Send } from '../client/http.ts';
import type { Forge, ForgeSettings, Pull } from '../forge.ts';
import {
  account,
  accountOrGhost,
  byId,
  distinct,
  newestStatuses,
  ownerAndName,
  sha,
  statusFields,
  time,
  withId,
  writeIssueComment,
} from '../shared.ts';
import { appOrToken } from './app.ts';

const pullRequest = z.object({
  number: z.number(),
  state: z.enum(['open', 'closed']),
  user: accountOrGhost,
  head: z.object({ sha, repo: withId.nullish() }),
  base: z.object({ sha, ref: z.string(), repo: withId }),
  updated_at: z.string(),
  merged_at: time.nullish(),
  merged_by: accountOrGhost,
  merge_commit_sha: z.string().nullish(),
});
const comment = z.object({ id: z.number(), user: accountOrGhost, body: z.string().nullish() });
const comparison = z.object({ merge_base_commit: z.object({ sha }) });
const access = z.object({ permission: z.string(), user: withId.nullish() });
const status = z.object({ ...statusFields, context: z.string(), state: z.string() });

export function githubRoot(base: string): string {
  const { hostname } = new URL(base);
  if (hostname === 'github.com') return 'https://api.github.com';
  if (/^api\.(github\.com|[^.]+\.ghe\.com)$/.test(hostname)) return base;
  return `${base.replace(/\/api\/v3$/, '')}/api/v3`;
}

export function openGitHub(settings: ForgeSettings, base: string, send: Send): Forge {
  const root = githubRoot(base);
  const { repo } = ownerAndName(settings.repository);
  const credentials = appOrToken(settings, send, root);
  const needs = 'to read contents, and to write pull requests and commit statuses';
  const api = createApi({ root, send, credentials, signal: settings.signal, pageSizeParameter: 'per_page', needs });
  const self = memoized(credentials.login ?? (async () => (await api.get('/user', account)).login));
  const getPull = (number: number) => api.get(repo + path`/pulls/${number}`, pullRequest);
  const commonAncestor = async (a: string, b: string) =>
    (await api.get(repo + path`/compare/${a}...${b}?per_page=1`, comparison)).merge_base_commit.sha;

  return {
    commentLimit: 65_536,
    openPulls: async () => distinct((await api.list(`${repo}/pulls?state=open`, pullRequest)).map(toPull)),
    async pull(number) {
      const found = await getPull(number).catch(ignore(404, 410));
      if (found) return toPull(found);
      // Credentials without access to the repository get a 404 too. This call throws in that case.
      await api.get(repo, withId);
    },
    async mergeBase(pull) {
      // After a merge, the base branch may contain the head, which would then be its own merge base.
      const from = pull.state === 'open' ? pull.baseBranch : (await getPull(pull.number)).base.sha;
      return commonAncestor(from, pull.head);
    },
    // In this order, GitHub has no diff to compute and send when the answer is yes.
    contains: async (commit, ancestor) => (await commonAncestor(commit, ancestor).catch(ignore(404))) === ancestor,
    async comments(pull) {
      const [login, listed] = await Promise.all([self(), api.list(repo + path`/issues/${pull}/comments`, comment)]);
      return byId(listed).map(({ id, user, body }) => ({
        id,
        author: user,
        body: body ?? '',
        own: user.login === login,
      }));
    },
    writeComment: (pull, body, id) => writeIssueComment(api, repo, pull, body, id),
    async mayWrite({ login, id }) {
      if (id <= 0) return false;
      const found = await api.get(repo + path`/collaborators/${login}/permission`, access).catch(ignore(404));
      // The ID is checked because a login can pass to someone else.
      // Maintainers and custom roles are reported by their base role.
      return found?.user?.id === id && ['admin', 'write'].includes(found.permission);
    },
    statuses: async (commit) => newestStatuses(await api.list(repo + path`/commits/${commit}/statuses`, status)),
    async setStatus(commit, { url, ...fields }) {
      await api.write('POST', repo + path`/statuses/${commit}`, { ...fields, target_url: url }, withId);
    },
    gitLogin: async () => ({ username: 'x-access-token', password: await credentials.token() }),
  };
}

function toPull(pull: z.infer<typeof pullRequest>): Pull {
  // Before the merge, merge_commit_sha is a trial merge that no branch has.
  const { merged_at: at, merge_commit_sha: commit } = pull;
  return {
    number: pull.number,
    state: at ? 'merged' : pull.state,
    head: pull.head.sha,
    headRef: `refs/pull/${pull.number}/head`,
    baseBranch: pull.base.ref,
    fork: pull.head.repo?.id !== pull.base.repo.id,
    author: pull.user,
    version: `${pull.head.sha} ${pull.updated_at}`,
    ...(at && commit ? { merge: { commit, by: pull.merged_by.login, at } } : {}),
  };
}
