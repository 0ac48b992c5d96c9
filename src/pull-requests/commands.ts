// What people ask for in comments, and whether they may.

import { markerStart } from './comment/markdown.ts';
import type { Comment, Pull, User } from './forges/forge.ts';

export type Command = { type: 'replan' } | { type: 'allow'; commit: string };

/** A command that is quoted, or in a code block, is only being talked about. */
export function commandsIn(body: string): Command[] {
  if (body.startsWith(markerStart)) return [];
  const spoken = body
    .replace(/^ {0,3}(```|~~~)[\s\S]*?(^ {0,3}\1.*$|$(?![\s\S]))/gm, '')
    .replace(/<!--[\s\S]*?(-->|$(?![\s\S]))|`[^`\n]*`/g, '')
    .replace(/^[ \t]*>.*/gm, '');
  const allowed = [...spoken.matchAll(/^[ \t]*!allow[ \t]+([0-9a-f]{40})\b/gim)];
  return [
    ...(/(^|\s)!replan\b/.test(spoken) ? [{ type: 'replan' as const }] : []),
    ...allowed.map(([, commit = '']) => ({ type: 'allow' as const, commit: commit.toLowerCase() })),
  ];
}

export interface Permissions {
  /** Why its head may not be planned. */
  untrusted?: 'fork' | 'author';
  /** The newest `!replan` of somebody with write access. */
  replan?: { id: number; by: string };
}

export async function permissionsOf(
  pull: Pull,
  comments: Comment[],
  mayWrite: (user: User) => Promise<boolean>,
): Promise<Permissions> {
  async function newest(matches: (command: Command) => boolean): Promise<Comment | undefined> {
    for (const comment of comments.toReversed())
      if (commandsIn(comment.body).some(matches) && (await mayWrite(comment.author))) return comment;
    return undefined;
  }
  const replan = await newest(({ type }) => type === 'replan');
  const doubt = pull.fork ? 'fork' : (await mayWrite(pull.author)) ? undefined : 'author';
  const allowed = doubt && (await newest((command) => command.type === 'allow' && command.commit === pull.head));
  return { untrusted: allowed ? undefined : doubt, replan: replan && { id: replan.id, by: replan.author.login } };
}
