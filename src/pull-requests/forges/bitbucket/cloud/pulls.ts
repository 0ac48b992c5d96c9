// Bitbucket Cloud names a pull request's commits by 12 digits, and keeps no ref for its head.
import { LRUCache } from 'lru-cache';
import { UserError } from '../../../../support/errors.ts';
import type { Api } from '../../client/api.ts';
import { ignore, path } from '../../client/http.ts';
import type { Forge, Pull } from '../../forge.ts';
import { branchPoint, distinct } from '../../shared.ts';
import { valuesOf } from '../shared.ts';
import { commit, type PullRequest, pullRequest, toUser } from './schemas.ts';

export function cloudPulls(api: Api, repo: string): Pick<Forge, 'openPulls' | 'pull' | 'mergeBase' | 'contains'> {
  const heads = new LRUCache<string, string>({ max: 2000 });
  const commitsOf = (number: number) => repo + path`/pullrequests/${number}/commits`;

  async function fullHash(short: string): Promise<string | undefined> {
    const found = await api.get(repo + path`/commit/${short}`, commit).catch(ignore(404));
    // A branch can be named like a hash.
    return found?.hash.startsWith(short) ? found.hash : undefined;
  }

  /** The pull request's own list also has the commits of a fork that the credentials cannot read. */
  async function headOf({ id, source, updated_on }: PullRequest): Promise<string | undefined> {
    const short = source.commit?.hash;
    if (!short) return undefined;
    // Two commits can be made to begin alike, so an answer is not kept past the next push.
    const key = `${id} ${short} ${updated_on}`;
    const known = heads.get(key);
    if (known) return known;
    const [newest] = (await api.get(`${commitsOf(id)}?pagelen=1`, valuesOf(commit)).catch(ignore(403, 404))) ?? [];
    const head = newest?.hash.startsWith(short) ? newest.hash : await fullHash(short);
    if (head) heads.set(key, head);
    return head;
  }

  async function mergeOf({ state, merge_commit, closed_by, updated_on: at }: PullRequest): Promise<Pull['merge']> {
    if (state !== 'MERGED') return undefined;
    const merged = merge_commit && (await fullHash(merge_commit.hash));
    // Without its merge it would pass for closed, and lose its approval.
    if (!merged) throw new UserError('Bitbucket has not named the commit of the merge yet.');
    const { name, login } = toUser(closed_by);
    return { commit: merged, by: name ? `${name} (${login})` : login, at };
  }

  async function contains(tip: string, ancestor: string): Promise<boolean> {
    const base = await api.get(repo + path`/merge-base/${tip}..${ancestor}`, commit).catch(ignore(400, 404));
    return base?.hash === ancestor;
  }

  return {
    async openPulls() {
      const pulls: Pull[] = [];
      for (const found of await api.list(`${repo}/pullrequests?state=OPEN`, pullRequest)) {
        const head = await headOf(found);
        if (head) pulls.push(toPull(found, head));
      }
      return distinct(pulls);
    },
    async pull(number) {
      const found = await api.get(repo + path`/pullrequests/${number}`, pullRequest).catch(ignore(404));
      if (found) {
        // After a squash, the head may be gone with its branch.
        const head = (await headOf(found)) ?? found.source.commit?.hash ?? '';
        return { ...toPull(found, head), merge: await mergeOf(found) };
      }
      // Credentials without access to the repository get a 404 too. This call throws in that case.
      await api.headersOf(repo);
    },
    async mergeBase(pull) {
      const listed = await api.list(commitsOf(pull.number), commit);
      const own = listed.map(({ hash, parents }) => ({ id: hash, parents: parents.map((each) => each.hash) }));
      return branchPoint(pull, own, contains);
    },
    contains,
  };
}

function toPull({ id, state, source, destination, ...pull }: PullRequest, head: string): Pull {
  const from = source.repository?.full_name;
  const fork = !from || from !== destination.repository?.full_name;
  return {
    number: id,
    state: state === 'MERGED' ? 'merged' : state === 'DECLINED' || state === 'SUPERSEDED' ? 'closed' : 'open',
    head,
    headRef: `refs/heads/${source.branch.name}`,
    headRepository: fork ? from : undefined,
    branch: source.branch.name,
    baseBranch: destination.branch.name,
    fork,
    author: toUser(pull.author),
    version: `${head} ${pull.updated_on} ${pull.comment_count}`,
  };
}
