import * as z from 'zod';
import type { Pull, User } from '../../forge.ts';
import { ghost, sha, withId } from '../../shared.ts';

export const user = z
  .object({ name: z.string(), id: z.number() })
  .nullish()
  .transform((found): User => (found ? { login: found.name, id: found.id } : ghost));
export const account = z.object({ id: z.number(), active: z.boolean().default(true) });

const ref = z.object({ id: z.string(), displayId: z.string(), latestCommit: sha, repository: withId.nullish() });
const withCommit = z.object({ id: sha });

export const pullRequest = z.object({
  id: z.number(),
  state: z.enum(['OPEN', 'MERGED', 'DECLINED']),
  author: z.object({ user }).nullish(),
  fromRef: ref,
  toRef: ref,
  updatedDate: z.number(),
  closedDate: z.number().nullish(),
  properties: z.object({ commentCount: z.number().optional(), mergeCommit: withCommit.optional() }).optional(),
});

export const commit = z.object({ id: sha, parents: z.array(withCommit).default([]) });

export const comment = z.object({
  id: z.number(),
  version: z.number(),
  author: user,
  text: z.string().default(''),
  /** The replies. */
  get comments() {
    return z.array(comment).optional();
  },
});

export const activity = z.object({
  action: z.string(),
  user,
  commentAction: z.string().optional(),
  comment: comment.optional(),
  commit: withCommit.nullish(),
});

export function toPull({ id, state, fromRef, toRef, ...pull }: z.infer<typeof pullRequest>): Pull {
  const isHere = fromRef.repository && fromRef.repository.id === toRef.repository?.id;
  // The ref of another pull request is in this repository too, and may hold a fork's commits.
  const fork = !isHere || !/^refs\/(heads|tags)\//.test(fromRef.id);
  return {
    number: id,
    state: ({ OPEN: 'open', MERGED: 'merged', DECLINED: 'closed' } as const)[state],
    head: fromRef.latestCommit,
    headRef: fork ? `refs/pull-requests/${id}/from` : fromRef.id,
    branch: fromRef.displayId,
    baseBranch: toRef.displayId,
    fork,
    author: pull.author?.user ?? ghost,
    version: `${fromRef.latestCommit} ${pull.updatedDate} ${pull.properties?.commentCount ?? 0}`,
  };
}
