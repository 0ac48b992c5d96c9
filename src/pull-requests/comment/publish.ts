// Writes a pull request's comment and statuses, and only when they would change.
import { keyOf } from '../../model/objects.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import type { Permissions } from '../commands.ts';
import type { RepositoryContext } from '../context.ts';
import type { Comment, CommitStatus, Pull } from '../forges/forge.ts';
import { type Outcome, outcomeOf, overallOf } from '../statuses/overall.ts';
import { createStatusWriter } from '../statuses/writer.ts';
import { type Row, renderComment } from './comment.ts';
import { html, plain } from './markdown.ts';

/** A row with a reference to its stored plan, whose text is read only if the comment has to be rendered. */
export type StoredRow = Row & { blob?: BlobRef };

/** The comment waits this long for running plans, so that quick ones cause one edit and no "Planning" row. */
const commentDelayMs = 15_000;

/** How soon a forge that is not ready for statuses is asked again. */
const targetRetryMs = 3000;

export function createPublisher(context: RepositoryContext) {
  const { forge, home } = context;
  let comment: Pick<Comment, 'id' | 'body'> | undefined;
  let rendered: { from: string; body: string } | undefined;
  const writer = createStatusWriter();
  /** The head that the writer has last written to. */
  let writtenFor: string | undefined;
  let outcome: Outcome | undefined;
  let planningSince: number | undefined;

  async function withText(row: StoredRow): Promise<Row> {
    const object = context.watchedObjects.get(keyOf(row.object))?.object;
    if (!row.blob || !object) return row;
    const text = (await home.records.readBlob(object, row.blob))?.toString();
    return text === undefined
      ? { ...row, mark: undefined, reportsAt: undefined, text: 'The stored plan is gone.' }
      : { ...row, text };
  }

  async function writeComment({ number, head }: Pull, permissions: Permissions, rows: StoredRow[]): Promise<void> {
    if (!comment && !rows.length && !permissions.untrusted && !permissions.replan) return;
    const from = JSON.stringify([head, permissions, rows]);
    if (rendered?.from !== from) {
      const summary = {
        ...permissions,
        id: context.commentId,
        pull: number,
        head,
        rows: await Promise.all(rows.map(withText)),
      };
      rendered = { from, body: renderComment(summary, forge.commentLimit, forge.rendersHtml ? html : plain) };
    }
    const { body } = rendered;
    if (comment?.body.replaceAll('\r\n', '\n').trim() === body) return;
    // A merge approves the plans in the comment, so those must not change once the pull request is merged.
    if ((await forge.pull(number))?.state !== 'open') return;
    comment = { id: await forge.writeComment(number, body, comment?.id), body };
  }

  /** A poll looks the target up again, since it can move while the head stays, as when a pipeline is run again. */
  async function writeStatuses(pull: Pull, wanted: CommitStatus[], polled: boolean): Promise<void> {
    if (!polled && writtenFor === pull.head && writer.hasWritten(wanted)) return;
    writtenFor = undefined;
    const target = await forge.statusTarget(pull);
    if (!target) return context.syncAfter(targetRetryMs);
    await writer.write(target, wanted);
    writtenFor = pull.head;
  }

  return {
    /** Takes nigari's comment as the forge last listed it. */
    setComment(own: Comment | undefined): void {
      comment = own;
    },
    /** As it was last published. */
    outcome: () => outcome,
    /** `others` are the outcomes for the other tokens that share the overall status. */
    async publish(
      pull: Pull,
      permissions: Permissions,
      rows: StoredRow[],
      { others, polled }: { others: (Outcome | undefined)[]; polled: boolean },
    ): Promise<void> {
      planningSince = rows.some(({ state }) => state === 'planning') ? (planningSince ?? Date.now()) : undefined;
      const wait = (planningSince ?? 0) + commentDelayMs - Date.now();
      // The comment goes first: a status that lets a merge through must not come before the plan can be read.
      if (wait > 0) context.syncAfter(wait);
      else await writeComment(pull, permissions, rows);
      outcome = outcomeOf(pull.head, Boolean(permissions.untrusted), rows);
      const wanted = [...outcome.statuses, { context: context.statusContext, ...overallOf([outcome, ...others]) }];
      const isPremature = (status: CommitStatus) => wait > 0 && status.state === 'success';
      await writeStatuses(
        pull,
        wanted.filter((status) => !isPremature(status)),
        polled,
      );
    },
  };
}
