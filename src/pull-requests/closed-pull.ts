// Cleans up after a pull request, and follows a merged one until each of its objects has a result.

import { previewOf, withPreview } from '../model/records/ledger.ts';
import type { Stamp } from '../model/records/plan.ts';
import { amend } from '../reconcile/act.ts';
import { afterMerge, type Merge, progressOf } from './after-merge.ts';
import { ownComment, shownIn, shownMark, withResults } from './comment/comment.ts';
import type { RepositoryContext, WatchedObject } from './context.ts';
import type { Comment, Pull } from './forges/forge.ts';

const commitOf = ({ revision }: Stamp) => /[0-9a-f]{40}$/.exec(revision)?.[0] ?? '';

export function followClosedPull(context: RepositoryContext, number: number) {
  const { forge } = context;
  /** By commit: whether the merge is in its history. */
  const containsMerge = new Map<string, boolean>();
  let merged: { merge: NonNullable<Pull['merge']>; comment?: Comment } | undefined;

  async function mergeFor(
    { object, ledger }: WatchedObject,
    { merge, comment }: NonNullable<typeof merged>,
  ): Promise<Merge> {
    for (const stamp of [ledger.run?.stamp, ledger.baseline?.stamp]) {
      const commit = stamp && commitOf(stamp);
      if (commit && !containsMerge.has(commit))
        containsMerge.set(commit, commit === merge.commit || (await forge.contains(commit, merge.commit)));
    }
    const shown = shownIn(comment?.body ?? '');
    return {
      ...merge,
      showed: (effect) => shown.includes(shownMark(context.home.planKey, object.uid, number, effect)),
      isIn: (stamp) => containsMerge.get(commitOf(stamp)) ?? false,
    };
  }

  async function dropPreviews(watchedObjects: WatchedObject[]): Promise<void> {
    for (const watched of watchedObjects)
      watched.ledger = await amend(context, watched.object, (ledger) => withPreview(ledger, number, undefined));
  }

  return async function sync(watchedObjects: WatchedObject[]): Promise<void> {
    if (!merged) {
      const pull = await forge.pull(number);
      // A listing can miss an open pull request that moves between pages while they are read.
      if (pull?.state === 'open') return;
      if (!pull?.merge) return dropPreviews(watchedObjects);
      merged = { merge: pull.merge, comment: ownComment(await forge.comments(number), context.commentId) };
      // The merge has added a commit, so the source is fetched now and not at its next interval.
      for (const { settings } of watchedObjects) await context.home.sources.poke(settings.source).catch(() => {});
    }

    const results = [];
    for (const watched of watchedObjects) {
      const { object } = watched;
      const merge = await mergeFor(watched, merged);
      watched.ledger = await amend(context, object, (ledger) => {
        const preview = previewOf(ledger, number);
        return preview ? afterMerge(object, ledger, preview, merge, Date.now()) : ledger;
      });
      const preview = previewOf(watched.ledger, number);
      const result = preview && (preview.result ?? progressOf(object, watched.ledger, preview, merge));
      if (result) results.push({ object, result });
    }

    const { comment } = merged;
    if (comment && results.length) {
      const body = withResults(comment.body.replaceAll('\r\n', '\n'), results);
      if (body !== comment.body)
        merged.comment = { ...comment, body, id: await forge.writeComment(number, body, comment.id) };
    }
    if (watchedObjects.every(({ ledger }) => previewOf(ledger, number)?.result)) await dropPreviews(watchedObjects);
  };
}
