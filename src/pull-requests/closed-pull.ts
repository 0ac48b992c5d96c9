// Cleans up after a pull request, and follows a merged one until each of its objects has a result.

import { previewOf, withPreview } from '../model/records/ledger.ts';
import type { Stamp } from '../model/records/plan.ts';
import { amend } from '../reconcile/act.ts';
import { afterMerge, type Merge, progressOf } from './after-merge.ts';
import { ownComment, shownIn, shownMark, withResults } from './comment/comment.ts';
import type { Member, RepositoryContext } from './context.ts';
import type { Comment, Pull } from './forges/forge.ts';

const commitOf = ({ revision }: Stamp) => /[0-9a-f]{40}$/.exec(revision)?.[0] ?? '';

export function followClosed(context: RepositoryContext, number: number) {
  const { forge } = context;
  const after = new Map<string, boolean>();
  let merged: { merge: NonNullable<Pull['merge']>; comment?: Comment } | undefined;

  async function mergeFor({ object, ledger }: Member, { merge, comment }: NonNullable<typeof merged>): Promise<Merge> {
    for (const stamp of [ledger.run?.stamp, ledger.baseline?.stamp]) {
      const commit = stamp && commitOf(stamp);
      if (commit && !after.has(commit))
        after.set(commit, commit === merge.commit || (await forge.contains(commit, merge.commit)));
    }
    const shown = shownIn(comment?.body ?? '');
    return {
      ...merge,
      showed: (effect) => shown.includes(shownMark(context.home.planKey, object.uid, number, effect)),
      isIn: (stamp) => after.get(commitOf(stamp)) ?? false,
    };
  }

  async function drop(members: Member[]): Promise<void> {
    for (const member of members)
      member.ledger = await amend(context, member.object, (ledger) => withPreview(ledger, number, undefined));
  }

  return async function sync(members: Member[]): Promise<void> {
    if (!merged) {
      const pull = await forge.pull(number);
      // A listing can miss one while others come and go.
      if (pull?.state === 'open') return;
      if (!pull?.merge) return drop(members);
      merged = { merge: pull.merge, comment: ownComment(await forge.comments(number), context.commentId) };
      // The merge is a push, and the source need not wait for its interval.
      for (const { target } of members) await context.home.sources.poke(target.source).catch(() => {});
    }

    const results = [];
    for (const member of members) {
      const { object } = member;
      const merge = await mergeFor(member, merged);
      member.ledger = await amend(context, object, (ledger) => {
        const preview = previewOf(ledger, number);
        return preview ? afterMerge(object, ledger, preview, merge, Date.now()) : ledger;
      });
      const preview = previewOf(member.ledger, number);
      const result = preview && (preview.result ?? progressOf(object, member.ledger, preview, merge));
      if (result) results.push({ object, result });
    }

    const { comment } = merged;
    const body = comment && results.length ? withResults(comment.body.replaceAll('\r\n', '\n'), results) : undefined;
    if (comment && body && body !== comment.body)
      merged.comment = { ...comment, body, id: await forge.writeComment(number, body, comment.id) };
    if (members.every(({ ledger }) => previewOf(ledger, number)?.result)) await drop(members);
  };
}
