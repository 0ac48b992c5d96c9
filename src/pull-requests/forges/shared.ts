// What the forges' APIs have in common.
import * as z from 'zod';
import { UserError } from '../../support/errors.ts';
import type { Api } from './client/api.ts';
import { ignore, path } from './client/http.ts';
import type { CommentId, CommitStatus, Forge, Pull, StatusTarget, User } from './forge.ts';

export const sha = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
export const time = z.string().transform(Date.parse).pipe(z.number());
export const withId = z.object({ id: z.number() });

/** The author of what a deleted account wrote. It never has write access. */
export const ghost: User = { login: 'ghost', id: -1 };

export const account = z.object({ login: z.string(), id: z.number() });
export const accountOrGhost = account.nullish().transform((user) => user ?? ghost);

export function ownerAndName(repository: string): { owner: string; name: string; repo: string } {
  const [owner, name, ...rest] = repository.split('/');
  if (!owner || !name || rest.length) throw new UserError(`The repository "${repository}" is not owner/name.`);
  return { owner, name, repo: path`/repos/${owner}/${name}` };
}

/** A pull request that moves between pages while they are read is listed twice. */
export const distinct = (pulls: Pull[]) => [...new Map(pulls.map((pull) => [pull.number, pull])).values()];

export const byId = <T extends { id: number }>(items: T[]) => items.toSorted((a, b) => a.id - b.id);

export const statusFields = {
  id: z.number(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
};

type ListedStatus = z.infer<z.ZodObject<typeof statusFields>> & { context: string; state: string };

export function newestStatuses(listed: ListedStatus[]): CommitStatus[] {
  const newest = new Map(byId(listed).map((status) => [status.context, status]));
  return [...newest.values()].map(({ context, state, description, target_url }) => ({
    context,
    state: /^succe/i.test(state)
      ? 'success'
      : /^(fail|error|cancel|warning|stopped)/i.test(state)
        ? 'failure'
        : 'pending',
    description: description ?? '',
    ...(target_url ? { url: target_url } : {}),
  }));
}

/**
 * The commit at which a pull request left its base branch, from the commits that only the pull request has. `contains`
 * is as in `Forge`.
 */
export async function branchPoint(
  { head, baseBranch }: Pick<Pull, 'head' | 'baseBranch'>,
  own: { id: string; parents: string[] }[],
  contains: (commit: string, ancestor: string) => Promise<boolean>,
): Promise<string> {
  if (own.length === 0) return head;
  if (!own.some(({ id }) => id === head)) throw new UserError('The pull request has moved on.');
  const shared = new Set(own.flatMap(({ parents }) => parents));
  for (const { id } of own) shared.delete(id);
  // Each merge of the base branch into the pull request adds one. The newest has the others in its history.
  let [best, ...others] = shared;
  if (!best) throw new UserError(`The pull request has no history in common with ${baseBranch}.`);
  for (const other of others) if (await contains(other, best)) best = other;
  return best;
}

/** For a forge that may not say whose the credentials are. The comments written since the start are known anyway. */
export function rememberingOwnComments(forge: Forge): Forge {
  const written = new Set<string>();
  return {
    ...forge,
    comments: async (pull) =>
      (await forge.comments(pull)).map((each) => ({ ...each, own: each.own || written.has(`${pull} ${each.id}`) })),
    async writeComment(pull, body, id) {
      const made = await forge.writeComment(pull, body, id);
      written.add(`${pull} ${made}`);
      return made;
    },
  };
}

/** GitHub and Gitea keep statuses on the commit, and take them in the same way. */
export function commitStatuses(
  api: Api,
  repo: string,
  commit: string,
  list: () => Promise<ListedStatus[]>,
): StatusTarget {
  return {
    id: commit,
    read: async () => newestStatuses(await list()),
    async write({ url, ...fields }) {
      await api.write('POST', repo + path`/statuses/${commit}`, { ...fields, target_url: url }, withId);
    },
  };
}

/** GitHub and Gitea keep a pull request's comments in the same place. */
export async function writeIssueComment(api: Api, repo: string, pull: number, body: string, id?: CommentId) {
  const edited =
    id === undefined
      ? undefined
      : await api.write('PATCH', repo + path`/issues/comments/${id}`, { body }, withId).catch(ignore(404));
  return (edited ?? (await api.write('POST', repo + path`/issues/${pull}/comments`, { body }, withId))).id;
}
