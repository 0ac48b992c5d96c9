// What a listing does not show of an open pull request: its comments, what they allow, and its merge base.
import { sha256 } from '../support/hash.ts';
import { type Permissions, permissionsOf } from './commands.ts';
import { ownComment } from './comment/comment.ts';
import type { RepositoryContext } from './context.ts';
import type { Comment, Pull } from './forges/forge.ts';

interface Details {
  version: string;
  commentsHash: string;
  /** How often the comments have been read at this version. */
  reads: number;
  permissions: Permissions;
  base?: string;
}

/** `onOwnComment` gets nigari's comment each time the comments are read. */
export function createPullDetails(context: RepositoryContext, onOwnComment: (own: Comment | undefined) => void) {
  const { forge } = context;
  let details: Details | undefined;

  /**
   * A forge's times are in whole seconds, so each version is read twice: a comment may have come in the same second.
   * Where there are no versions, each poll reads the comments.
   */
  async function read(pull: Pull, polled: boolean) {
    const version = pull.head + pull.baseBranch + pull.version;
    const reads = details?.version === version ? details.reads : 0;
    const isEveryPoll = polled && pull.version === undefined;
    if (details && reads >= (polled ? 2 : 1) && !isEveryPoll) return details;
    const comments = await forge.comments(pull.number);
    onOwnComment(ownComment(comments, context.commentId));
    const commentsHash = sha256(JSON.stringify(comments));
    if (details?.commentsHash === commentsHash && reads >= 2) return details;
    details = {
      version,
      commentsHash,
      reads: reads + 1,
      permissions: await permissionsOf(pull, comments, context.mayWrite),
    };
    return details;
  }

  /** Ask only for a pull request that some object trusts. Without its base, none of its code is fetched. */
  async function readBase(pull: Pull): Promise<string> {
    const current = details;
    const base = current?.base ?? (await forge.mergeBase(pull));
    if (current) current.base = base;
    return base;
  }

  return {
    read,
    readBase,
    /** Makes the next read ask the forge for the comments again. */
    invalidate(): void {
      if (details) details.reads = 0;
    },
  };
}
