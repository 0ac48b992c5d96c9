// Gitea has no call for merge bases, but lists the commits that one commit has and another lacks.
import * as z from 'zod';
import type { Api } from '../client/api.ts';
import { ignore, path } from '../client/http.ts';
import { branchPoint, sha } from '../shared.ts';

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
    const commits = own.map(({ sha: id, parents }) => ({ id, parents: parents?.map((each) => each.sha) ?? [] }));
    return branchPoint({ head, baseBranch: branch }, commits, contains);
  }

  return { contains, mergeBase };
}
