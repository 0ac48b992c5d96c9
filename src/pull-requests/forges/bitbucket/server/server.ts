import { unescape as decode } from 'node:querystring';
import * as z from 'zod';
import { remembering } from '../../../../support/cache.ts';
import { createApi } from '../../client/api.ts';
import { memoized, plainToken } from '../../client/credentials.ts';
import { ignore, parseJson, path, type Send } from '../../client/http.ts';
import { type Paging, queryWith } from '../../client/paging.ts';
import { AccessUnknown, type Forge, type ForgeSettings, type Pull, type StatusTarget } from '../../forge.ts';
import { branchPoint, byId, distinct, ghost, ownerAndName, rememberingOwnComments, withId } from '../../shared.ts';
import { build, commentLimit, fromBuilds, toBuild, valuesOf } from '../shared.ts';
import { account, activity, comment, commit, pullRequest, toPull } from './schemas.ts';

const statusKeyLimit = 255;

const hasNextPage = z.object({ isLastPage: z.literal(false), nextPageStart: z.number() });
const paging: Paging = {
  sizeParameter: 'limit',
  size: 100,
  itemsOf: valuesOf,
  nextQuery({ text }, url) {
    const next = hasNextPage.safeParse(parseJson(text)).data;
    return next && queryWith(url, 'start', next.nextPageStart);
  },
};

type Thread = z.infer<typeof comment>;
const withReplies = (thread: Thread): Thread[] => [thread, ...(thread.comments ?? []).flatMap(withReplies)];

export function openBitbucketServer(settings: ForgeSettings, base: string, send: Send): Forge {
  const site = base.replace(/\/rest(\/api(\/[^/]+)?)?$/, '');
  const { owner, name } = ownerAndName(settings.repository);
  const location = path`/projects/${owner}/repos/${name}`;
  const repo = `/api/1.0${location}`;
  const credentials = { ...plainToken(settings.secret), username: settings.secret.username?.trim() || undefined };
  const needs = 'write access to the repository';
  const api = createApi({ root: `${site}/rest`, send, credentials, signal: settings.signal, paging, needs });
  const request = (number: number) => repo + path`/pull-requests/${number}`;
  const activitiesOf = (number: number) => api.list(`${request(number)}/activities`, activity);

  // No call says whose a token is, but a header of every reply does.
  const self = memoized(async () => {
    const login = (await api.headersOf(repo))['x-ausername'] ?? credentials.username;
    return login && decode(login).toLowerCase();
  });

  const refreshed = remembering<unknown>({ max: 2000 });
  /** A fork's commits are fetched through the pull request's ref, which moves only when its changes are looked at. */
  async function withCurrentRef(found: z.infer<typeof pullRequest>): Promise<Pull> {
    const pull = toPull(found);
    const look = () => api.get(`${request(pull.number)}/changes?limit=1`, z.unknown());
    // If that fails, so may the fetch, but not the other pull requests.
    if (pull.fork && pull.state === 'open')
      await refreshed(`${pull.number} ${pull.head}`, look).catch(ignore(400, 401, 403, 404, 409, 500));
    return pull;
  }

  async function contains(tip: string, ancestor: string): Promise<boolean> {
    const route = repo + path`/commits?since=${tip}&until=${ancestor}&limit=1`;
    return (await api.get(route, valuesOf(commit)).catch(ignore(400, 404)))?.length === 0;
  }

  async function mergeOf(pull: z.infer<typeof pullRequest>): Promise<Pull['merge']> {
    if (pull.state !== 'MERGED') return undefined;
    const merged = (await activitiesOf(pull.id)).find(({ action }) => action === 'MERGED');
    return {
      // One that was merged by a push has no commit of its own.
      commit: (merged?.commit ?? pull.properties?.mergeCommit)?.id ?? pull.fromRef.latestCommit,
      by: (merged?.user ?? ghost).login,
      at: pull.closedDate ?? pull.updatedDate,
    };
  }

  function statusesOn({ number, head, branch, fork }: Pull): StatusTarget {
    const page = `${site}${location}/pull-requests/${number}`;
    const ofCommit = path`/build-status/1.0/commits/${head}`;
    return {
      id: head,
      read: async () => fromBuilds(await api.list(ofCommit, build), page),
      async write(status) {
        const fields = toBuild(status, page, statusKeyLimit);
        // The check for required builds goes by `parent`, which only the newer call takes.
        const scoped = { ...fields, parent: fields.key, ref: fork ? undefined : `refs/heads/${branch}` };
        await api.write('POST', repo + path`/commits/${head}/builds`, scoped, z.unknown()).catch((error: unknown) => {
          ignore(404)(error);
          return api.write('POST', ofCommit, fields, z.unknown());
        });
      },
    };
  }

  return rememberingOwnComments({
    commentLimit,
    rendersHtml: false,
    async openPulls() {
      const pulls: Pull[] = [];
      for (const found of await api.list(`${repo}/pull-requests?state=OPEN`, pullRequest))
        pulls.push(await withCurrentRef(found));
      return distinct(pulls);
    },
    async pull(number) {
      const found = await api.get(request(number), pullRequest).catch(ignore(404));
      if (found) return { ...(await withCurrentRef(found)), merge: await mergeOf(found) };
      // A repository that is gone gives a 404 too. This call throws in that case.
      await api.get(repo, withId);
    },
    async mergeBase(pull) {
      const listed = await api.list(`${request(pull.number)}/commits`, commit);
      const own = listed.map(({ id, parents }) => ({ id, parents: parents.map((each) => each.id) }));
      return branchPoint(pull, own, contains);
    },
    contains,
    async comments(pull) {
      const [me, activities] = await Promise.all([self(), activitiesOf(pull)]);
      const deleted = activities.filter(({ commentAction }) => commentAction === 'DELETED');
      return byId(
        activities.flatMap((each) => (each.commentAction === 'ADDED' && each.comment ? withReplies(each.comment) : [])),
      )
        .filter(({ id }) => !deleted.some((each) => each.comment?.id === id))
        .map(({ id, author, text }) => ({
          id,
          author,
          body: text,
          own: author.login.toLowerCase() === me,
        }));
    },
    async writeComment(pull, text, id) {
      const route = id === undefined ? undefined : request(pull) + path`/comments/${id}`;
      // An edit has to name the version that it replaces.
      const old = route && (await api.get(route, comment).catch(ignore(404)));
      if (route && old) return (await api.write('PUT', route, { text, version: old.version }, withId)).id;
      return (await api.write('POST', `${request(pull)}/comments`, { text }, withId)).id;
    },
    async mayWrite({ login, id }) {
      if (id === ghost.id) return false;
      // Unlike the repository's list of permissions, this needs no administrator, and counts groups and the project.
      const filter = path`permission.1=REPO_WRITE&permission.1.projectKey=${owner}&permission.1.repositorySlug=${name}`;
      const route = `/api/1.0/users?filter=${encodeURIComponent(login)}&${filter}`;
      const writers = await api.list(route, account).catch(ignore(401, 403, 404));
      if (!writers) throw new AccessUnknown('to belong to a user, and not to a project or a repository');
      return writers.some((writer) => writer.id === id && writer.active);
    },
    statusTarget: async (pull) => statusesOn(pull),
    gitLogin: async () => ({ username: (await self()) ?? 'x-token-auth', password: await credentials.token() }),
  });
}
