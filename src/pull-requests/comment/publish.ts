// Writes a pull request's comment and statuses, and only when they would change.
import { keyOf } from '../../model/objects.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import type { Permissions } from '../commands.ts';
import type { RepositoryContext } from '../context.ts';
import type { Comment, CommitStatus, Pull } from '../forges/forge.ts';
import { describeRow, isDenied, type Row, renderComment } from './comment.ts';

/** A row with a reference to its stored plan, whose text is read only if the comment has to be rendered. */
export type StoredRow = Row & { blob?: BlobRef };

/** The comment waits this long for running plans, so that quick ones cause one edit and no "Planning" row. */
const commentDelayMs = 15_000;

function stateOf(row: Row): CommitStatus['state'] {
  if (row.state === 'error' || isDenied(row)) return 'failure';
  return row.state === 'planning' || row.state === 'suspended' ? 'pending' : 'success';
}

function statusesFor(context: string, { untrusted }: Permissions, rows: Row[]): CommitStatus[] {
  const perObject = rows.map((row) => ({
    context: `nigari/${keyOf(row.object)}`,
    state: stateOf(row),
    description: describeRow(row).slice(0, 140),
    url: row.url,
  }));
  const count = (state: string) => perObject.filter((status) => status.state === state).length;
  let overall: Omit<CommitStatus, 'context'> = { state: 'success', description: `Objects affected: ${rows.length}` };
  if (untrusted) overall = { state: 'pending', description: 'Waits for a maintainer to allow this commit' };
  else if (count('failure')) overall = { state: 'failure', description: `Plans failed: ${count('failure')}` };
  else if (count('pending')) overall = { state: 'pending', description: 'Planning' };
  return [...perObject, { context, ...overall }];
}

export function createPublisher(context: RepositoryContext) {
  const { forge, home } = context;
  let comment: Pick<Comment, 'id' | 'body'> | undefined;
  let rendered: { from: string; body: string } | undefined;
  let written: { commit: string; statuses: Map<string, string> } | undefined;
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
      rendered = { from, body: renderComment(summary, forge.commentLimit) };
    }
    const { body } = rendered;
    if (comment?.body.replaceAll('\r\n', '\n').trim() === body) return;
    // A merge approves the plans in the comment, so those must not change once the pull request is merged.
    if ((await forge.pull(number))?.state !== 'open') return;
    comment = { id: await forge.writeComment(number, body, comment?.id), body };
  }

  async function writeStatuses(commit: string, wanted: CommitStatus[]): Promise<void> {
    const textOf = ({ state, description }: CommitStatus) => `${state} ${description}`;
    if (written?.commit !== commit)
      written = {
        commit,
        statuses: new Map((await forge.statuses(commit)).map((status) => [status.context, textOf(status)])),
      };
    for (const status of wanted) {
      if (written.statuses.get(status.context) === textOf(status)) continue;
      await forge.setStatus(commit, status);
      written.statuses.set(status.context, textOf(status));
    }
  }

  return {
    /** Takes nigari's comment as the forge last listed it. */
    setComment(own: Comment | undefined): void {
      comment = own;
    },
    async publish(pull: Pull, permissions: Permissions, rows: StoredRow[]): Promise<void> {
      planningSince = rows.some(({ state }) => state === 'planning') ? (planningSince ?? Date.now()) : undefined;
      const wait = (planningSince ?? 0) + commentDelayMs - Date.now();
      // The comment goes first: a status that lets a merge through must not come before the plan can be read.
      if (wait > 0) context.syncAfter(wait);
      else await writeComment(pull, permissions, rows);
      const isPremature = (status: CommitStatus) => wait > 0 && status.state === 'success';
      await writeStatuses(
        pull.head,
        statusesFor(context.statusContext, permissions, rows).filter((status) => !isPremature(status)),
      );
    },
  };
}
