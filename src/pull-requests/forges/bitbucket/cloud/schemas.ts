import * as z from 'zod';
import type { User } from '../../forge.ts';
import { ghost, sha, time } from '../../shared.ts';

export const account = z.object({
  uuid: z.string().regex(/^\{[\w-]+\}$/),
  account_id: z.string().nullish(),
  nickname: z.string().nullish(),
  display_name: z.string().nullish(),
  type: z.string().optional(),
});

/** Anybody can take any nickname, so the login is the account's ID. */
export const toUser = (found: z.infer<typeof account> | null | undefined): User =>
  found
    ? { login: found.account_id ?? found.uuid, id: found.uuid, name: found.nickname ?? found.display_name ?? undefined }
    : ghost;

/** What is left of a deleted account has no UUID. */
const author = account.nullish().catch(undefined);
const shortCommit = z.object({ hash: z.string().regex(/^[0-9a-f]{7,40}$/) }).nullish();
const end = z.object({
  branch: z.object({ name: z.string() }),
  commit: shortCommit,
  repository: z.object({ full_name: z.string().regex(/^\w[\w.-]*\/[\w.-]+$/) }).nullish(),
});

export const pullRequest = z.object({
  id: z.number(),
  state: z.string(),
  author,
  source: end,
  destination: end,
  updated_on: time,
  comment_count: z.number().default(0),
  merge_commit: shortCommit,
  closed_by: author,
});
export type PullRequest = z.infer<typeof pullRequest>;

export const commit = z.object({ hash: sha, parents: z.array(z.object({ hash: sha })).default([]) });

export const comment = z.object({
  id: z.number(),
  user: author,
  content: z.object({ raw: z.string().nullish() }),
  deleted: z.boolean().optional(),
  pending: z.boolean().optional(),
});

export const permission = z.object({ permission: z.string(), user: z.object({ uuid: z.string() }) });
