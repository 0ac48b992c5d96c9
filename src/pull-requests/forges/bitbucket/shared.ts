// What Bitbucket Cloud and Bitbucket Data Center have in common.
import * as z from 'zod';
import { sha256 } from '../../../support/hash.ts';
import type { CommitStatus } from '../forge.ts';
import { newestStatuses } from '../shared.ts';

/** Data Center's limit. Cloud takes more, but neither can collapse a long plan. */
export const commentLimit = 32_767;

export const valuesOf = <T>(item: z.ZodType<T>) =>
  z.object({ values: z.array(item) }).transform(({ values }) => values);

export const build = z.object({
  key: z.string(),
  name: z.string().nullish(),
  state: z.string(),
  description: z.string().nullish(),
  url: z.string().nullish(),
});

const states = { pending: 'INPROGRESS', success: 'SUCCESSFUL', failure: 'FAILED' };

/** A build status needs a URL, so one that has none of its own leads to the pull request's `page`. */
export function toBuild({ context, state, description, url }: CommitStatus, page: string, keyLimit: number) {
  const key =
    context.length > keyLimit ? `${context.slice(0, keyLimit - 11)}-${sha256(context).slice(0, 10)}` : context;
  return { key, name: context.slice(0, 255), state: states[state], description, url: url ?? page };
}

/** `builds` are newest first. */
export const fromBuilds = (builds: z.infer<typeof build>[], page: string): CommitStatus[] =>
  newestStatuses(
    builds.map(({ key, name, url, ...rest }, index) => ({
      ...rest,
      id: -index,
      context: name ?? key,
      target_url: url === page ? undefined : url,
    })),
  );
