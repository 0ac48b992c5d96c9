import { runInNewContext } from 'node:vm';
import * as z from 'zod';
import { UserError } from '../../support/errors.ts';
import { readJson } from '../../support/json.ts';
import { quoted } from '../fetch/paths.ts';
import { highestTags, parseRange } from '../git/semver.ts';
import type { Registry } from './registry.ts';

export const isTag = (text: string): boolean => /^\w[\w.-]{0,127}$/.test(text);

const tagList = z.object({ tags: z.array(z.string()).nullish() });
const maxTags = 100_000;
const maxPages = 2000;
const filterTimeoutMs = 1000;

/** The target of `rel="next"` in a `Link` header. */
export const nextPage = (header: string): string | undefined => /<([^<>]*)>[^<]*;\s*rel="?next\b/i.exec(header)?.[1];

export async function listTags({ read, repository }: Registry): Promise<string[]> {
  const tags: string[] = [];
  let url = new URL('tags/list?n=1000', repository.api);
  for (let pages = 0; pages < maxPages && tags.length <= maxTags; pages++) {
    const { body, headers } = await read(url.href, { missing: `${repository.name} does not exist. Check url.` });
    const page = readJson(body, tagList);
    if (!page) throw new UserError(`${repository.host} sent no list of tags. Check that url names a registry.`);
    for (const tag of page.tags ?? []) if (isTag(tag)) tags.push(tag);
    const next = nextPage(headers.link ?? '');
    if (next === undefined || !URL.canParse(next, url.href)) return tags;
    url = new URL(next, url);
  }
  throw new UserError(`${repository.name} has too many tags to search. Use ref.tag, or delete old tags.`);
}

export function highestTag(tags: string[], range: string, filter?: string): string {
  const [tag] = highestTags(filter ? matching(tags, filter) : tags, parseRange(range));
  if (tag) return tag;
  const filtered = filter ? ` and ref.semverFilter ${quoted(filter)}` : '';
  throw new UserError(`No tag matches ref.semver ${quoted(range)}${filtered}. Push one, or widen the range.`);
}

/** Unlike Go's, these expressions backtrack. Without the time limit, one tenant's filter could stall all others. */
function matching(tags: string[], filter: string): string[] {
  try {
    const pattern = new RegExp(filter);
    return runInNewContext('tags.filter((tag) => pattern.test(tag))', { tags, pattern }, { timeout: filterTimeoutMs });
  } catch (error) {
    const fault = error instanceof SyntaxError ? 'is not a regular expression' : 'takes too long to match';
    throw new UserError(`ref.semverFilter ${quoted(filter)} ${fault}. Write one such as ".*-rc.*".`);
  }
}
