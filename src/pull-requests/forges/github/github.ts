import * as z from 'zod';
import { UserError } from '../../../support/errors.ts';
import { createApi } from '../client/api.ts';
import { memoized } from '../client/credentials.ts';
import { ignore, path, type Send } from '../client/http.ts';
import { linkPaging } from '../client/paging.ts';
import type { Forge, ForgeSettings, Pull } from '../forge.ts';
import {
  account,
  accountOrGhost,
  byId,
  commitStatuses,
  distinct,
  ghost,
  ownerAndName,
  sha,
  statusFields,
  time,
  withId,
  writeIssueComment,
} from '../shared.ts';
import { appOrToken, versionHeader } from './app.ts';

const pullRequest = z.object({
  number: z.number(),
  state: z.enum(['open', 'closed']),
  user: accountOrGhost,
  head: z.object({ sha, ref: z.string(), repo: withId.nullish() }),
  base: z.object({ sha, ref: z.string(), repo: withId }),
  updated_at: z.string(),
  merged_at: time.nullish(),
  merged_by: accountOrGhost,
  // Newer versions of the API leave it out.
  merge_commit_sha: z.string().nullish(),
});
const issueEvent = z.object({ event: z.string(), commit_id: z.string().nullish() });
const gitRef = z.object({ ref: z.string(), object: z.object({ sha }) });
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
  const { signal } = settings;
  const api = createApi({
    root,
    send,
    credentials,
    signal,
    paging: linkPaging('per_page'),
    headers: versionHeader,
    needs,
  });
  // An App's installation token belongs to no user, and is refused here.
  const self = memoized<string | undefined>(
    credentials.login ?? (async () => (await api.get('/user', account).catch(ignore(403)))?.login),
  );
  const statusesOn = (commit: string) =>
    commitStatuses(api, repo, commit, () => api.list(repo + path`/commits/${commit}/statuses`, status));
  const getPull = (number: number) => api.get(repo + path`/pulls/${number}`, pullRequest);
  const commonAncestor = async (a: string, b: string) =>
    (await api.get(repo + path`/compare/${a}...${b}?per_page=1`, comparison)).merge_base_commit.sha;

  async function mergeOf(pull: z.infer<typeof pullRequest>): Promise<Pull['merge']> {
    // Before the merge, merge_commit_sha is a trial merge that no branch has.
    if (!pull.merged_at) return undefined;
    const events = pull.merge_commit_sha ? [] : await api.list(repo + path`/issues/${pull.number}/events`, issueEvent);
    const commit = pull.merge_commit_sha || events.findLast(({ event }) => event === 'merged')?.commit_id;
    // Without its merge it would pass for closed, and lose its approval.
    if (!commit) throw new UserError('GitHub has not named the commit of the merge yet.');
    return { commit, by: pull.merged_by.login, at: pull.merged_at };
  }

  return {
    commentLimit: 65_536,
    rendersHtml: true,
    openPulls: async () => distinct((await api.list(`${repo}/pulls?state=open`, pullRequest)).map(toPull)),
    async pull(number) {
      const found = await getPull(number).catch(ignore(404, 410));
      if (found) return { ...toPull(found), merge: await mergeOf(found) };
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
        // Only an App has such a login, and one that may comment may edit every comment anyway.
        own: login === undefined ? user.login.endsWith('[bot]') : user.login === login,
      }));
    },
    writeComment: (pull, body, id) => writeIssueComment(api, repo, pull, body, id),
    async mayWrite({ login, id }) {
      if (id === ghost.id) return false;
      const found = await api.get(repo + path`/collaborators/${login}/permission`, access).catch(ignore(404));
      // The ID is checked because a login can pass to someone else.
      // Maintainers and custom roles are reported by their base role.
      return found?.user?.id === id && ['admin', 'write'].includes(found.permission);
    },
    statusTarget: async ({ head }) => statusesOn(head),
    async mergeGroups() {
      // A repository without commits answers with a 409.
      const refs = await api.list(`${repo}/git/matching-refs/heads/gh-readonly-queue`, gitRef).catch(ignore(404, 409));
      return (refs ?? []).flatMap(({ ref, object: { sha: commit } }) => {
        const [, pull, base] = /^refs\/heads\/gh-readonly-queue\/.+\/pr-(\d+)-([0-9a-f]+)$/.exec(ref) ?? [];
        return base ? { pull: Number(pull), commit, base, statuses: statusesOn(commit) } : [];
      });
    },
    gitLogin: async () => ({ username: 'x-access-token', password: await credentials.token() }),
  };
}

function toPull(pull: z.infer<typeof pullRequest>): Pull {
  return {
    number: pull.number,
    state: pull.merged_at ? 'merged' : pull.state,
    head: pull.head.sha,
    headRef: `refs/pull/${pull.number}/head`,
    branch: pull.head.ref,
    baseBranch: pull.base.ref,
    fork: pull.head.repo?.id !== pull.base.repo.id,
    author: pull.user,
    version: `${pull.head.sha} ${pull.updated_at}`,
  };
}
