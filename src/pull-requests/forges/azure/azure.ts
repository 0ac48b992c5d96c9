import * as z from 'zod';
import { UserError } from '../../../support/errors.ts';
import { createApi } from '../client/api.ts';
import { memoized, plainToken } from '../client/credentials.ts';
import { ignore, path, type Send } from '../client/http.ts';
import { type Paging, queryWith } from '../client/paging.ts';
import type { Forge, ForgeSettings, Pull, StatusTarget } from '../forge.ts';
import { distinct, newestStatuses, rememberingOwnComments, withId } from '../shared.ts';
import { azureMayWrite } from './access.ts';
import { comment, commitRef, iteration, listOf, pullRequest, status, thread, toPull } from './schemas.ts';

/** The version of Azure DevOps Server 2022. */
const apiVersion = '7.0';
const states = { pending: 'pending', success: 'succeeded', failure: 'failed' };

const paging: Paging = {
  sizeParameter: '$top',
  size: 100,
  itemsOf: listOf,
  nextQuery: (_reply, url, count) =>
    count < paging.size ? undefined : queryWith(url, '$skip', Number(url.searchParams.get('$skip')) + count),
};

const repository = z.object({ id: z.string(), project: z.object({ id: z.string() }) });
const connection = z.object({ authenticatedUser: z.object({ id: z.string() }) });

/** The organization's address, and that of its identities. `base` may be the first already. */
export function azureRoots(base: string, organization: string): { root: string; identities: string } {
  const own = path`/${organization}`;
  const { hostname } = new URL(base);
  if (/^dev\.azure\.com$|\.visualstudio\.com$/.test(hostname))
    return { root: `https://dev.azure.com${own}`, identities: `https://vssps.dev.azure.com${own}` };
  const root = base.toLowerCase().endsWith(own.toLowerCase()) ? base : base + own;
  return { root, identities: root };
}

const withVersion =
  (send: Send): Send =>
  async (request) => {
    const url = new URL(request.url);
    // connectionData exists only in the preview version of the API.
    url.searchParams.set('api-version', apiVersion + (url.pathname.endsWith('/connectionData') ? '-preview' : ''));
    const reply = await send({ ...request, url });
    // A 203 is the page for signing in.
    return reply.status === 203 ? { ...reply, status: 401 } : reply;
  };

export function openAzure(settings: ForgeSettings, base: string, send: Send): Forge {
  const [organization, project, name, ...rest] = settings.repository.split('/');
  if (!organization || !project || !name || rest.length)
    throw new UserError(`The repository "${settings.repository}" is not organization/project/_git/name.`);
  const repo = path`/${project}/_apis/git/repositories/${name}`;
  // A personal access token is a password. One from Microsoft Entra is a JWT, and a bearer token.
  const isJwt = /^eyJ[\w-]*\.[\w-]+\./.test(settings.secret.token?.trim() ?? '');
  const credentials = { ...plainToken(settings.secret), username: isJwt ? undefined : '' };
  const apiAt = (root: string) =>
    createApi({
      root,
      send: withVersion(send),
      credentials,
      signal: settings.signal,
      paging,
      // Otherwise a token that is refused is sent on to the page for signing in.
      headers: { 'x-tfs-fedauthredirect': 'Suppress' },
      needs: 'the scope Code (Read & write, and Status), and the permission "Contribute to pull requests"',
    });
  const roots = azureRoots(base, organization);
  const [api, identities] = [apiAt(roots.root), apiAt(roots.identities)];
  const self = memoized(async () => (await api.get('/_apis/connectionData', connection)).authenticatedUser.id);
  const securityToken = memoized(() =>
    api.get(repo, repository).then((found) => `repoV2/${found.project.id}/${found.id}`),
  );
  const request = (number: number) => repo + path`/pullrequests/${number}`;

  /** Each push makes an iteration. A very large pull request has none, and answers with a 400. */
  async function iterationOf({ number, head }: Pull) {
    const all = (await api.get(`${request(number)}/iterations`, listOf(iteration)).catch(ignore(400, 404))) ?? [];
    return { any: all.length > 0, found: all.findLast(({ sourceRefCommit }) => sourceRefCommit?.commitId === head) };
  }

  const commonAncestors = async (a: string, b: string) =>
    (await api.get(repo + path`/commits/${a}/mergebases?otherCommitId=${b}`, listOf(commitRef))).map(
      ({ commitId }) => commitId,
    );

  /** A branch policy asks for statuses of the pull request, not of its commit. */
  function statusesOn(number: number, iterationId: number | undefined): StatusTarget {
    const route = `${request(number)}/statuses`;
    return {
      id: `iteration ${iterationId}`,
      async read() {
        const listed = (await api.get(route, listOf(status))).filter((each) => each.iterationId === iterationId);
        return newestStatuses(
          listed.map(({ context, targetUrl, ...rest }) => ({
            ...rest,
            context: context.genre ? `${context.genre}/${context.name}` : context.name,
            target_url: targetUrl,
          })),
        );
      },
      async write({ context, state, description, url: targetUrl }) {
        const [, genre, name = context] = /^(.+)\/([^/]+)$/.exec(context) ?? [];
        const fields = { context: { genre, name }, state: states[state], description, targetUrl, iterationId };
        await api.write('POST', route, fields, z.unknown());
      },
    };
  }

  return rememberingOwnComments({
    // No limit is published. Other tools post this much.
    commentLimit: 150_000,
    rendersHtml: true,
    async openPulls() {
      const listed = await api.list(`${repo}/pullrequests?searchCriteria.status=active`, pullRequest);
      return distinct(listed.flatMap((each) => toPull(each) ?? []));
    },
    async pull(number) {
      const found = await api.get(request(number), pullRequest).catch(ignore(404));
      if (found) return toPull(found);
      // Credentials without access to the repository get a 404 too. This call throws in that case.
      await api.get(repo, repository);
    },
    async mergeBase(pull) {
      const known = (await iterationOf(pull)).found?.commonRefCommit?.commitId;
      if (known) return known;
      const target = (await api.get(request(pull.number), pullRequest)).lastMergeTargetCommit?.commitId;
      const [found] = target ? await commonAncestors(target, pull.head) : [];
      if (!found) throw new UserError(`The pull request has no history in common with ${pull.baseBranch}.`);
      return found;
    },
    contains: async (commit, ancestor) =>
      (await commonAncestors(commit, ancestor).catch(ignore(400, 404)))?.includes(ancestor) ?? false,
    async comments(pull) {
      const [me, threads] = await Promise.all([
        self().catch(ignore(400, 401, 403, 404)),
        api.get(`${request(pull)}/threads`, listOf(thread)),
      ]);
      return threads
        .filter(({ isDeleted }) => !isDeleted)
        .flatMap(({ id, comments }) => comments.map((each) => ({ ...each, id: `${id}.${each.id}` })))
        .filter(({ isDeleted, commentType }) => !isDeleted && commentType !== 'system')
        .toSorted((a, b) => (a.publishedDate ?? 0) - (b.publishedDate ?? 0))
        .map(({ id, author, content }) => ({ id, author, body: content ?? '', own: author.id === me }));
    },
    // Comments are numbered within their thread, so an ID is `thread.comment`.
    async writeComment(pull, content, id) {
      const [inThread, number] = String(id ?? '').split('.');
      const route = inThread && number && request(pull) + path`/threads/${inThread}/comments/${number}`;
      const old = route && (await api.get(route, comment).catch(ignore(404)));
      if (route && old && !old.isDeleted)
        return `${inThread}.${(await api.write('PATCH', route, { content }, withId)).id}`;
      // A thread without a status does not count for the policy that comments be resolved.
      const comments = [{ parentCommentId: 0, commentType: 'text', content }];
      const made = await api.write('POST', `${request(pull)}/threads`, { comments }, thread);
      return `${made.id}.${made.comments[0]?.id ?? 1}`;
    },
    mayWrite: async (user) => azureMayWrite(api, identities, await securityToken(), user),
    async statusTarget(pull) {
      const { any, found } = await iterationOf(pull);
      // Without its iteration, a status would count for whatever is pushed next.
      return any && !found ? undefined : statusesOn(pull.number, found?.id);
    },
    gitLogin: async () => ({ username: 'nigari', password: await credentials.token() }),
  });
}
