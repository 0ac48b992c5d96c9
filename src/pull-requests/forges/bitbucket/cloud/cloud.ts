import * as z from 'zod';
import { httpUrl } from '../../../../support/http/url.ts';
import { createApi } from '../../client/api.ts';
import { memoized } from '../../client/credentials.ts';
import { ignore, parseJson, path, type Send } from '../../client/http.ts';
import { oauthOrToken } from '../../client/oauth.ts';
import type { Paging } from '../../client/paging.ts';
import { AccessUnknown, type Forge, type ForgeSettings, type Pull, type StatusTarget } from '../../forge.ts';
import { byId, ghost, ownerAndName } from '../../shared.ts';
import { build, commentLimit, fromBuilds, toBuild, valuesOf } from '../shared.ts';
import { cloudPulls } from './pulls.ts';
import { account, comment, permission, toUser } from './schemas.ts';

const statusKeyLimit = 40;

const paging: Paging = {
  sizeParameter: 'pagelen',
  // The most that the list of pull requests takes.
  size: 50,
  itemsOf: valuesOf,
  nextQuery: ({ text }) => z.object({ next: z.string() }).safeParse(parseJson(text)).data?.next.split('?')[1],
};

function repositoryAt(fullName: string): string {
  const { owner, name } = ownerAndName(fullName);
  return path`/repositories/${owner}/${name}`;
}

export function openBitbucketCloud(settings: ForgeSettings, base: string, send: Send): Forge {
  const given = base.replace(/\/2\.0$/, '');
  const isHosted = /^https:\/\/(api\.)?bitbucket\.org$/.test(given);
  const [site, apiHost] = isHosted ? ['https://bitbucket.org', 'https://api.bitbucket.org'] : [given, given];
  const { owner, name } = ownerAndName(settings.repository);
  const repo = repositoryAt(settings.repository);
  const granted = oauthOrToken(settings, send, new URL(`${site}/site/oauth2/access_token`), 'oauth', 'header');
  // An API token goes with its owner's email address. An access token, and one from OAuth, go alone.
  const username = settings.secret.oauthClientID ? undefined : settings.secret.username?.trim() || undefined;
  const api = createApi({
    root: `${apiHost}/2.0`,
    send,
    credentials: { ...granted, username },
    signal: settings.signal,
    paging,
    needs: 'the scopes to read the repository and to write pull requests',
  });
  // An access token belongs to no user, and is refused here. Its account shows when it writes a comment.
  const askSelf = memoized(async () => (await api.get('/user', account).catch(ignore(401, 403)))?.uuid);
  let writesAs: string | undefined;
  const commentsOf = (pull: number) => repo + path`/pullrequests/${pull}/comments`;

  function statusesOn({ number, head, branch, headRepository }: Pull): StatusTarget {
    const page = site + path`/${owner}/${name}/pull-requests/${number}`;
    /** The base repository may not know a fork's commit. */
    const onCommit = <T>(call: (route: string) => Promise<T>) =>
      call(repo + path`/commit/${head}/statuses`).catch((error: unknown) => {
        if (!headRepository) throw error;
        ignore(404)(error);
        return call(repositoryAt(headRepository) + path`/commit/${head}/statuses`);
      });
    return {
      id: head,
      read: async () => fromBuilds(await onCommit((route) => api.list(route, build)), page),
      async write(status) {
        // A link to a host without a domain, such as localhost, would have the whole status refused.
        const url = httpUrl(status.url ?? '')?.hostname.includes('.') ? status.url : undefined;
        const fields = { ...toBuild({ ...status, url }, page, statusKeyLimit), refname: branch };
        await onCommit((route) => api.write('POST', `${route}/build`, fields, z.unknown()));
      },
    };
  }

  return {
    commentLimit,
    rendersHtml: false,
    ...cloudPulls(api, repo),
    async comments(pull) {
      const [known, listed] = await Promise.all([askSelf(), api.list(commentsOf(pull), comment)]);
      const me = known ?? writesAs;
      return byId(listed)
        .filter(({ deleted, pending }) => !deleted && !pending)
        .map(({ id, user, content }) => ({
          id,
          author: toUser(user),
          body: content.raw ?? '',
          own: me ? user?.uuid === me : (user?.type ?? 'user') !== 'user',
        }));
    },
    async writeComment(pull, raw, id) {
      const route = id === undefined ? undefined : commentsOf(pull) + path`/${id}`;
      // A deleted comment stays, without its text. That of another app cannot be edited.
      const old = route && (await api.get(route, comment).catch(ignore(404)));
      const edited =
        route &&
        old &&
        !old.deleted &&
        (await api.write('PUT', route, { content: { raw } }, comment).catch(ignore(403)));
      const written = edited || (await api.write('POST', commentsOf(pull), { content: { raw } }, comment));
      writesAs = written.user?.uuid;
      return written.id;
    },
    async mayWrite({ id }) {
      if (id === ghost.id) return false;
      const route = path`/workspaces/${owner}/permissions/repositories/${name}?q=${`user.uuid=${JSON.stringify(id)}`}`;
      const listed = await api.list(route, permission).catch(ignore(401, 403, 404));
      if (!listed) throw new AccessUnknown('to belong to an administrator of the repository');
      return listed.some((each) => each.user.uuid === id && ['write', 'admin'].includes(each.permission));
    },
    statusTarget: async (pull) => statusesOn(pull),
    gitLogin: async () => ({
      username: username?.includes('@') ? 'x-bitbucket-api-token-auth' : (username ?? 'x-token-auth'),
      password: await granted.token(),
    }),
  };
}
