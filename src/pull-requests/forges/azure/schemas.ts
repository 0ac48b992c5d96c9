import * as z from 'zod';
import type { Pull, User } from '../forge.ts';
import { ghost, sha, time } from '../shared.ts';

export const listOf = <T>(item: z.ZodType<T>) => z.object({ value: z.array(item) }).transform(({ value }) => value);

const identity = z
  .object({ id: z.string(), uniqueName: z.string().nullish() })
  .nullish()
  .transform((found): User => (found ? { login: found.uniqueName || found.id, id: found.id } : ghost));
export const commitRef = z.object({ commitId: sha });

export const pullRequest = z.object({
  pullRequestId: z.number(),
  status: z.string(),
  createdBy: identity,
  sourceRefName: z.string(),
  targetRefName: z.string(),
  forkSource: z.object({ name: z.string().optional() }).nullish(),
  lastMergeSourceCommit: commitRef.nullish(),
  lastMergeTargetCommit: commitRef.nullish(),
  lastMergeCommit: commitRef.nullish(),
  closedBy: identity,
  closedDate: time.nullish(),
});

export const iteration = z.object({
  id: z.number(),
  sourceRefCommit: commitRef.nullish(),
  commonRefCommit: commitRef.nullish(),
});

export const comment = z.object({
  id: z.number(),
  author: identity,
  content: z.string().nullish(),
  commentType: z.string().optional(),
  isDeleted: z.boolean().optional(),
  publishedDate: time.optional(),
});
export const thread = z.object({ id: z.number(), isDeleted: z.boolean().optional(), comments: z.array(comment) });

export const status = z.object({
  id: z.number(),
  iterationId: z.number().optional(),
  context: z.object({ genre: z.string().nullish(), name: z.string() }),
  state: z.string().default('notSet'),
  description: z.string().nullish(),
  targetUrl: z.string().nullish(),
});

const branchOf = (ref: string) => ref.replace(/^refs\/heads\//, '');

/** Nothing, until Azure DevOps has looked at its commits. */
export function toPull(pull: z.infer<typeof pullRequest>): Pull | undefined {
  const { sourceRefName, forkSource } = pull;
  const head = pull.lastMergeSourceCommit?.commitId;
  if (!head) return undefined;
  const state = pull.status === 'completed' ? 'merged' : pull.status === 'abandoned' ? 'closed' : 'open';
  // Before the merge, lastMergeCommit is a trial merge.
  const merge = { commit: pull.lastMergeCommit?.commitId ?? head, by: pull.closedBy.login, at: pull.closedDate ?? 0 };
  return {
    number: pull.pullRequestId,
    state,
    head,
    // For a fork, this is refs/pull/N/source.
    headRef: sourceRefName,
    branch: branchOf(forkSource?.name ?? sourceRefName),
    baseBranch: branchOf(pull.targetRefName),
    fork: Boolean(forkSource) || !sourceRefName.startsWith('refs/heads/'),
    author: pull.createdBy,
    merge: state === 'merged' ? merge : undefined,
  };
}
