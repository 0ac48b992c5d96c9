import * as z from 'zod';
import { createApi } from '../client/api.ts';
import { memoized } from '../client/credentials.ts';
import { ignore, path, type Send } from '../client/http.ts';
import { oauthOrToken } from '../client/oauth.ts';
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
import { giteaMayWrite } from './access.ts';
import { giteaHistory } from './history.ts';

const pullRequest = z.object({
  number: z.number(),
  state: z.enum(['open', 'closed']),
  user: accountOrGhost,
  head: z.object({ sha: z.string(), ref: z.string(), repo_id: z.number() }),
  base: z.object({ ref: z.string(), repo_id: z.number() }),
  updated_at: time,
  comments: z.number().default(0),
  merged: z.boolean(),
  merged_at: time.nullish(),
  merged_by: accountOrGhost,
  merge_commit_sha: z.string().nullish(),
});
const refs = z.array(z.object({ ref: z.string(), object: z.object({ sha }) }));
const comment = z.object({
  id: z.number(),
  user: accountOrGhost,
  original_author: z.string().nullish(),
  body: z.string(),
});
const status = z.object({ ...statusFields, context: z.string(), status: z.string() });

export function openGitea(settings: ForgeSettings, base: string, send: Send): Forge {
  const site = base.replace(/\/api\/v1$/, '');
  const { owner, repo } = ownerAndName(settings.repository);
  const credentials = oauthOrToken(settings, send, new URL(`${site}/login/oauth/access_token`), 'oauth');
  const api = createApi({
    root: `${site}/api/v1`,
    send,
    credentials,
    signal: settings.signal,
    paging: linkPaging('limit'),
    needs: 'write access, and the scopes write:repository, write:issue, read:user and read:organization',
  });
  const self = memoized(() => api.get('/user', account));
  const history = giteaHistory(api, repo);
  // Saves a request for each pull request that has not moved since the last listing.
  let seenHeads = new Map<number, string>();

  /** head.sha follows the branch: it runs ahead of the pull ref after a push, and moves on after a merge. */
  async function headOf(number: number) {
    const found = await api.get(repo + path`/git/refs/pull/${number}/head`, refs.or(refs.element)).catch(ignore(404));
    return [found ?? []].flat().find(({ ref }) => ref === headRef(number))?.object.sha;
  }

  return {
    // Gitea has no limit, but proxies in front of it often stop at 1 MiB, and JSON adds to the size.
    commentLimit: 2 ** 18,
    rendersHtml: true,
    async openPulls() {
      const pulls: Pull[] = [];
      for (const pull of await api.list(`${repo}/pulls?state=open`, pullRequest.nullable())) {
        if (!pull) continue;
        const head = seenHeads.get(pull.number) === pull.head.sha ? pull.head.sha : await headOf(pull.number);
        if (head) pulls.push(toPull(pull, head));
      }
      seenHeads = new Map(pulls.map(({ number, head }) => [number, head]));
      return distinct(pulls);
    },
    async pull(number) {
      const found = await api.get(repo + path`/pulls/${number}`, pullRequest).catch(ignore(404));
      const head = found && ((await headOf(number)) ?? sha.safeParse(found.head.sha).data);
      if (found && head) return toPull(found, head);
      // Credentials without access to the repository get a 404 too. This call throws in that case.
      await api.get(repo, withId);
    },
    // merge_base lags behind a push, so it is used only after the merge, when the history no longer shows the base.
    mergeBase: async (pull) =>
      pull.state === 'merged'
        ? (await api.get(repo + path`/pulls/${pull.number}`, z.object({ merge_base: sha }))).merge_base
        : history.mergeBase(pull.baseBranch, pull.head),
    contains: history.contains,
    async comments(pull) {
      const [me, listed] = await Promise.all([self(), api.list(repo + path`/issues/${pull}/comments`, comment)]);
      return byId(listed).map(({ id, user, original_author, body }) => {
        // An imported comment is filed under whoever ran the import.
        const author = original_author ? ghost : user;
        return { id, author, body, own: author.id === me.id };
      });
    },
    writeComment: (pull, body, id) => writeIssueComment(api, repo, pull, body, id),
    mayWrite: async (user) => giteaMayWrite(api, owner, repo, user, await self()),
    statusTarget: async ({ head }) =>
      commitStatuses(api, repo, head, async () => {
        const listed = await api.list(repo + path`/commits/${head}/statuses?sort=leastindex`, status);
        return listed.map((found) => ({ ...found, state: found.status }));
      }),
    gitLogin: async () => ({ username: 'oauth2', password: await credentials.token() }),
  };
}

const headRef = (number: number) => `refs/pull/${number}/head`;

function toPull(pull: z.infer<typeof pullRequest>, head: string): Pull {
  const { merged, merge_commit_sha: commit } = pull;
  const at = pull.merged_at ?? pull.updated_at;
  return {
    number: pull.number,
    state: merged ? 'merged' : pull.state,
    head,
    headRef: headRef(pull.number),
    branch: pull.head.ref,
    baseBranch: pull.base.ref,
    fork: pull.head.repo_id !== pull.base.repo_id,
    author: pull.user,
    version: `${head} ${pull.updated_at} ${pull.comments}`,
    ...(merged && commit ? { merge: { commit, by: pull.merged_by.login, at } } : {}),
  };
}
