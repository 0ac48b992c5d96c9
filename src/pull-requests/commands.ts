// The commands in a pull request's comments, and whether their authors may give them.

import type { TerraformSpec } from '../model/schema/terraform.ts';
import { markerOf } from './comment/markdown.ts';
import type { Comment, CommentId, Pull, User } from './forges/forge.ts';
import { ghost } from './forges/shared.ts';

export type Command = { type: 'replan' } | { type: 'allow'; commit: string };

/** Commands in quotes, code and HTML comments are ignored, so that mentioning one does not run it. */
export function commandsIn(body: string): Command[] {
  if (markerOf(body)) return [];
  const plainText = body
    .replace(/^ {0,3}(```|~~~)[\s\S]*?(^ {0,3}\1.*$|$(?![\s\S]))/gm, '')
    .replace(/<!--[\s\S]*?(-->|$(?![\s\S]))|`[^`\n]*`/g, '')
    .replace(/^[ \t]*>.*/gm, '');
  const allowed = [...plainText.matchAll(/^[ \t]*!allow[ \t]+([0-9a-f]{40})\b/gim)];
  return [
    ...(/(^|\s)!replan\b/.test(plainText) ? [{ type: 'replan' as const }] : []),
    ...allowed.map(([, commit = '']) => ({ type: 'allow' as const, commit: commit.toLowerCase() })),
  ];
}

export interface Permissions {
  /** Why its head may not be planned. */
  untrusted?: 'fork' | 'author';
  /** The newest `!replan` of somebody with write access. */
  replan?: { id: CommentId; by: string };
  /** The credentials may not read who has write access. */
  ignoresCommands?: true;
}

/**
 * Whether a pull request may be planned for an object with this spec. The author is the account that opened it, which
 * the forge vouches for, and never a name in a commit. Whoever else adds to a branch of the repository can push to it,
 * but a fork's owner decides who pushes there, so no list of authors covers a fork.
 */
export function trusts(
  { branchPlanner }: Pick<TerraformSpec, 'branchPlanner'>,
  { author }: Pull,
  { untrusted }: Permissions,
): boolean {
  if (untrusted !== 'author' || author.id === ghost.id) return !untrusted;
  // A UUID names an account too. A number does not, since it could be somebody else's login.
  const names = [author.login, ...(typeof author.id === 'string' ? [author.id] : [])].map((name) => name.toLowerCase());
  return (branchPlanner?.trustedAuthors ?? []).some((listed) => names.includes(listed.toLowerCase()));
}

export async function permissionsOf(
  pull: Pull,
  comments: Comment[],
  ask: (user: User) => Promise<boolean | undefined>,
): Promise<Permissions> {
  let ignoresCommands: true | undefined;
  async function mayWrite(user: User) {
    const answer = await ask(user);
    if (answer === undefined) ignoresCommands = true;
    return answer;
  }
  async function newest(matches: (command: Command) => boolean): Promise<Comment | undefined> {
    for (const comment of comments.toReversed())
      if (commandsIn(comment.body).some(matches) && (await mayWrite(comment.author))) return comment;
    return undefined;
  }
  const replan = await newest(({ type }) => type === 'replan');
  let untrusted: Permissions['untrusted'];
  if (pull.fork) untrusted = 'fork';
  // Where the author's access is unknown, it is enough that the commits were pushed to the repository itself.
  else if ((await mayWrite(pull.author)) === false) untrusted = 'author';
  const allowed = untrusted && (await newest((command) => command.type === 'allow' && command.commit === pull.head));
  return {
    untrusted: allowed ? undefined : untrusted,
    replan: replan && { id: replan.id, by: replan.author.name ?? replan.author.login },
    ignoresCommands,
  };
}
