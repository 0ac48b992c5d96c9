import * as z from 'zod';
import { createApi } from '../client/api.ts';
import { memoized } from '../client/credentials.ts';
import { ignore, path, type Send } from '../client/http.ts';
import { oauthOrToken } from '../client/oauth.ts';
import { linkPaging } from '../client/paging.ts';
import type { Forge, ForgeSettings, Pull } from '../forge.ts';
import { byId, distinct, ghost, sha, time, withId } from '../shared.ts';
import { pipelineStatuses } from './statuses.ts';

const developerAccessLevel = 30;

const user = z
  .object({ id: z.number(), username: z.string() })
  .nullish()
  .transform((found) => (found ? { login: found.username, id: found.id } : ghost));
const mergeRequest = z.object({
  iid: z.number(),
  state: z.enum(['opened', 'locked', 'closed', 'merged']),
  author: user,
  // There is none while its branch does not exist.
  sha: sha.nullish(),
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: z.number().nullish(),
  target_project_id: z.number(),
  updated_at: time,
  user_notes_count: z.number().nullish(),
  merged_at: time.nullish(),
  merge_user: user,
  merge_commit_sha: sha.nullish(),
  squash_commit_sha: sha.nullish(),
});
const diffRefs = z.object({ diff_refs: z.object({ base_sha: sha }) });
const note = z.object({ id: z.number(), author: user, body: z.string(), system: z.boolean() });
const member = z.object({ access_level: z.number(), state: z.string(), membership_state: z.string().nullish() });

export function openGitLab(settings: ForgeSettings, base: string, send: Send): Forge {
  const site = base.replace(/\/api\/v4$/, '');
  const project = path`/projects/${settings.repository}`;
  const credentials = oauthOrToken(settings, send, new URL(`${site}/oauth/token`), 'gitlabOAuth');
  const api = createApi({
    root: `${site}/api/v4`,
    send,
    credentials,
    signal: settings.signal,
    paging: linkPaging('per_page'),
    needs: 'the api scope and the Developer role',
  });
  const self = memoized(() => api.get('/user', withId));
  const request = (number: number) => project + path`/merge_requests/${number}`;
  const commonAncestor = async (a: string, b: string) =>
    (await api.get(project + path`/repository/merge_base?refs[]=${a}&refs[]=${b}`, z.object({ id: sha }))).id;

  return {
    commentLimit: 1_000_000,
    rendersHtml: true,
    openPulls: async () =>
      distinct(
        (await api.list(`${project}/merge_requests?state=opened`, mergeRequest)).flatMap((r) => toPull(r) ?? []),
      ),
    async pull(number) {
      const found = await api.get(request(number), mergeRequest).catch(ignore(404));
      if (found) return toPull(found);
      // Credentials without access to the project get a 404 too. This call throws in that case.
      await api.get(project, withId);
    },
    // diff_refs lags behind a push, so it is used only after the merge, when the history no longer shows the base.
    mergeBase: async (pull) =>
      pull.state === 'merged'
        ? (await api.get(request(pull.number), diffRefs)).diff_refs.base_sha
        : commonAncestor(pull.baseBranch, pull.head),
    contains: async (commit, ancestor) => (await commonAncestor(commit, ancestor).catch(ignore(400, 404))) === ancestor,
    async comments(pull) {
      const [me, notes] = await Promise.all([self(), api.list(`${request(pull)}/notes?sort=asc`, note)]);
      return byId(notes)
        .filter(({ system }) => !system)
        .map(({ id, author, body }) => ({ id, author, body, own: author.id === me.id }));
    },
    async writeComment(pull, body, id) {
      const notes = `${request(pull)}/notes`;
      const edited =
        id === undefined
          ? undefined
          : await api.write('PUT', notes + path`/${id}`, { body }, withId).catch(ignore(404));
      return (edited ?? (await api.write('POST', notes, { body }, withId))).id;
    },
    async mayWrite({ id }) {
      if (id === ghost.id) return false;
      const found = await api.get(project + path`/members/all/${id}`, member).catch(ignore(404));
      return (
        found?.state === 'active' && found.membership_state !== 'awaiting' && found.access_level >= developerAccessLevel
      );
    },
    statusTarget: pipelineStatuses(api, project),
    gitLogin: async () => ({ username: 'oauth2', password: await credentials.token() }),
  };
}

function toPull(request: z.infer<typeof mergeRequest>): Pull | undefined {
  const { iid, state, sha: head } = request;
  if (!head) return undefined;
  // A fast-forward makes no merge commit: the branch moves to the squashed commit, or to the head.
  const commit = request.merge_commit_sha ?? request.squash_commit_sha ?? head;
  const merge = { commit, by: request.merge_user.login, at: request.merged_at ?? request.updated_at };
  return {
    number: iid,
    // It is locked while it is being merged.
    state: state === 'opened' || state === 'locked' ? 'open' : state,
    head,
    headRef: `refs/merge-requests/${iid}/head`,
    branch: request.source_branch,
    baseBranch: request.target_branch,
    fork: request.source_project_id !== request.target_project_id,
    author: request.author,
    version: `${head} ${request.updated_at} ${request.user_notes_count ?? 0}`,
    ...(state === 'merged' ? { merge } : {}),
  };
}
