// Gitea has no call for merge bases, but lists the commits that one commit has and another lacks.
import * as z from 'zod';
import { UserError } from '../../../support/errors.ts';
import type { Api } from '../client/api.ts';
import { ignore, path } from '../client/http.ts';
import { sha } from '../shared.ts';

const commit = z.object({ sha, parents: z.array(z.object({ sha })).nullish() });
const brief = 'stat=false&verification=false&files=false';

export function giteaHistory(api: Api, repo: string) {
  const only = (tip: string, not: string) => `${repo}${path`/commits?sha=${tip}&not=${not}`}&${brief}`;

  async function contains(tip: string, ancestor: string): Promise<boolean> {
    // An unknown commit after `not` would be answered with a 500.
    if (!(await api.get(`${repo}${path`/git/commits/${tip}`}?${brief}`, commit).catch(ignore(404, 422)))) return false;
    const lacking = await api.get(`${only(ancestor, tip)}&limit=1`, z.array(commit)).catch(ignore(404));
    return lacking?.length === 0;
  }

  async function mergeBase(branch: string, head: string): Promise<string> {
    const own = await api.list(only(head, `refs/heads/${branch}`), commit);
    if (own.length === 0) return head;
    const shared = new Set(own.flatMap(({ parents }) => parents?.map((parent) => parent.sha) ?? []));
    for (const { sha } of own) shared.delete(sha);
    // Each merge of the base branch into the pull request adds one. The newest has the others in its history.
    let [best, ...others] = shared;
    if (!best) throw new UserError(`The pull request has no history in common with ${branch}.`);
    for (const other of others) if (await contains(other, best)) best = other;
    return best;
  }

  return { contains, mergeBase };
}
