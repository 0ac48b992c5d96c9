import { UserError } from '../../support/errors.ts';
import type { Git } from './run.ts';
import type { GitRef } from './source.ts';

/** A commit to fetch. */
export interface ResolvedRef {
  commit: string;
  /** What comes before the `@` in the revision. */
  label?: string;
  /** The remote ref that leads to the commit, if known. */
  ref?: string;
  /** Git's name for the tag object, if `ref` is an annotated tag. */
  tag?: string;
  /** Whether the spec names both commit and branch, so that the commit must be found in the history of `ref`. */
  verify?: boolean;
}

export const revisionOf = ({ label, commit }: ResolvedRef): string => `${label ? `${label}@` : ''}sha1:${commit}`;

/**
 * Finds what a ref points to with at most one `ls-remote`. Precedence is that of Flux's API: commit, name, semver, tag,
 * branch. Only a semver range can give several targets, which tie as versions.
 */
export async function resolveRef(git: Git, url: string, ref: GitRef = {}): Promise<ResolvedRef[]> {
  if (ref.commit) return [pinnedCommit(ref.commit, ref.branch)];
  if (ref.name) return [await lookUp(git, url, 'name', '', ref.name)];
  if (ref.semver) return matchRange(git, url, ref.semver);
  if (ref.tag) return [await lookUp(git, url, 'tag', 'refs/tags/', ref.tag)];
  if (ref.branch) return [await lookUp(git, url, 'branch', 'refs/heads/', ref.branch)];
  return [await defaultBranch(git, url)];
}

function pinnedCommit(hash: string, branch: string | undefined): ResolvedRef {
  if (!/^[\da-f]{40}$/i.test(hash)) {
    throw new UserError(`ref.commit ${JSON.stringify(hash)} is not a full commit hash. Give all 40 hex digits.`);
  }
  const commit = hash.toLowerCase();
  if (!branch) return { commit };
  return { commit, label: branch, ref: `refs/heads/${checkedName('branch', branch)}`, verify: true };
}

async function lookUp(git: Git, url: string, field: string, prefix: string, label: string): Promise<ResolvedRef> {
  const ref = prefix + checkedName(field, label);
  // These flags make the server filter; patterns are only applied once every ref has been sent.
  const flags = ['heads', 'tags'].filter((kind) => ref.startsWith(`refs/${kind}/`)).map((kind) => `--${kind}`);
  const { commits, tags } = await listRemote(git, url, flags, [ref, `${ref}^{}`]);
  const commit = commits.get(ref);
  if (commit) return { commit, label, ref, tag: tags.get(ref) };
  const fix = prefix ? `Push it, or correct ref.${field}.` : 'ref.name takes a full name, such as refs/heads/main.';
  throw new UserError(`${url} has no ${prefix ? field : 'ref'} ${JSON.stringify(label)}. ${fix}`);
}

async function matchRange(git: Git, url: string, range: string): Promise<ResolvedRef[]> {
  const { highestTags, parseRange } = await import('./semver.ts');
  const accepts = parseRange(range);
  const { commits, tags: objects } = await listRemote(git, url, ['--tags'], []);
  const tags = [...commits].map(([ref, commit]) => ({
    commit,
    label: ref.slice('refs/tags/'.length),
    ref,
    tag: objects.get(ref),
  }));
  const labels = tags.map((tag) => tag.label);
  const highest = highestTags(labels, accepts);
  if (highest.length > 0) return tags.filter((tag) => highest.includes(tag.label));
  throw new UserError(
    `No tag of ${url} matches ${JSON.stringify(range)}. Push a matching tag of the form v1.2.3, or widen ref.semver.`,
  );
}

async function defaultBranch(git: Git, url: string): Promise<ResolvedRef> {
  const master = 'refs/heads/master';
  const { commits, head } = await listRemote(git, url, ['--symref'], ['HEAD', master]);
  const [ref, commit] = commits.has(master) ? [master, commits.get(master)] : [head, commits.get('HEAD')];
  if (commit) return { commit, label: ref?.replace(/^refs\/heads\//, ''), ref };
  throw new UserError(`${url} has no default branch. Push a first commit, or set ref.branch.`);
}

async function listRemote(git: Git, url: string, flags: string[], patterns: string[]) {
  return parseAdvertisement((await git(['ls-remote', ...flags, '--', url, ...patterns])).toString());
}

/** Reads the output of `ls-remote`: each ref's commit, the object of each annotated tag, and the branch that HEAD names. */
export function parseAdvertisement(output: string) {
  const [commits, tags] = [new Map<string, string>(), new Map<string, string>()];
  for (const [, hash = '', ref = '', peeled] of output.matchAll(/^([\da-f]{40}|[\da-f]{64})\t([^\n^]+)(\^\{\})?$/gm)) {
    if (hash.length > 40) throw new UserError('The repository uses SHA-256 object names. Use a SHA-1 repository.');
    const unpeeled = peeled && commits.get(ref);
    if (unpeeled) tags.set(ref, unpeeled);
    if (isRefName(ref) && (peeled || !commits.has(ref))) commits.set(ref, hash);
  }
  const head = /^ref: (.+)\tHEAD$/m.exec(output)?.[1];
  return { commits, tags, head: head && isRefName(head) ? head : undefined };
}

/** The rules of git-check-ref-format, which keep a name from being read as a pattern or a refspec. */
const isRefName = (name: string): boolean =>
  !/[\p{Cc} ~^:?*[\\]|\.\.|@\{|\.$/u.test(name) &&
  name.split('/').every((part) => part !== '' && !part.startsWith('.') && !part.endsWith('.lock'));

function checkedName(field: string, name: string): string {
  if (isRefName(name)) return name;
  throw new UserError(`ref.${field} ${JSON.stringify(name)} is not a name that Git allows. Correct it.`);
}
