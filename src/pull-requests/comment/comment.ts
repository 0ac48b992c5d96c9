// The one comment on a pull request.

import type { Judgement } from '../../model/guardrails.ts';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import type { ListedChange, PlanSummary } from '../../model/records/plan.ts';
import {
  describeCounts,
  destroysImport,
  destructiveCount,
  importWarning,
  isGuardrail,
  unusualSteps,
} from '../../plan/describe.ts';
import { keyedHash } from '../../support/hash.ts';
import type { Permissions } from '../commands.ts';
import type { Comment } from '../forges/forge.ts';
import { bytes, code, cutBlock, html, type Markup, markerOf } from './markdown.ts';
import { shareRoom, takeFitting } from './room.ts';

export interface Row {
  object: ObjectName;
  /** `left-out`: its settings for previews do not work. `untrusted`: other objects trust the author, and it does not. */
  state: 'planning' | 'suspended' | 'changes' | 'no-changes' | 'deferred' | 'error' | 'left-out' | 'untrusted';
  summary?: PlanSummary;
  guardrails?: Judgement;
  /** Says which of its inputs were not known, if any. */
  unknown?: string;
  /** The plan, the error, or why it is deferred. */
  text?: string;
  /** Where the reports of hooks begin in `text`. */
  reportsAt?: number;
  /** Fields of its manifest whose change is not part of the preview. */
  ignored: string[];
  /** Identifies its plan in the comment's marker line: see `shownMark`. */
  mark?: string;
  url?: string;
}

export interface PullSummary extends Permissions {
  id: string;
  pull: number;
  head: string;
  rows: Row[];
}

/** Bytes that are kept free for the results after a merge. */
const resultsBytes = 6000;
const minPlanBytes = 600;

const stateOrder = ['error', 'left-out', 'changes', 'deferred', 'untrusted', 'planning', 'suspended', 'no-changes'];

const stateTexts: Partial<Record<Row['state'], string>> = {
  error: 'Failed',
  'left-out': 'Affected, and cannot be previewed',
  untrusted: 'Not planned until this commit is allowed',
  planning: 'Planning',
  deferred: 'Deferred: not known until its dependencies are applied',
  suspended: 'Suspended, and not planned',
};

const hasFailed = ({ state }: Row) => state === 'error' || state === 'left-out';

export const isDenied = ({ guardrails }: Row): boolean =>
  guardrails?.verdicts.some(({ action }) => action === 'deny') ?? false;

export function describeRow(row: Row): string {
  const { state, summary } = row;
  if (summary)
    return (
      (isDenied(row) ? 'Denied by a guardrail: ' : '') + describeCounts(summary) + (row.unknown ? ' (partial)' : '')
    );
  return stateTexts[state] ?? 'No changes';
}

export function renderComment(summary: PullSummary, limit: number, markup = html): string {
  const { id, pull, head, rows, untrusted, replan, ignoresCommands } = summary;
  const sorted = rows.toSorted(
    (a, b) =>
      destructiveCount(b) - destructiveCount(a) ||
      stateOrder.indexOf(a.state) - stateOrder.indexOf(b.state) ||
      keyOf(a.object).localeCompare(keyOf(b.object)),
  );
  const room = limit - resultsBytes;
  const listed = takeFitting(sorted, room / 3, (row) => `${tableLine(row)} ${row.mark}`);
  const marks = listed.flatMap(({ mark }) => mark ?? []);
  const parts = [`${markerLine(id, marks, markup)}${markup.afterHidden}### Plan for ${code(head.slice(0, 10))}`];

  if (untrusted) {
    const why = untrusted === 'fork' ? 'comes from a fork' : 'is by somebody without write access';
    const remedy = ignoresCommands
      ? 'can push it to a branch of this repository, and open a pull request from there.'
      : `can allow this very commit with a comment:\n\n\`\`\`text\n!allow ${head}\n\`\`\``;
    parts.push(
      `Not planned${rows.length ? ' for every object' : ''}: this pull request ${why}, and a plan runs its code with real credentials. Somebody with write access who has read it ${remedy}`,
    );
  } else if (!rows.length) parts.push('No changes: this pull request affects no object.');
  if (rows.length) {
    const more =
      rows.length > listed.length ? [`| ${rows.length - listed.length} more | See the commit's statuses |`] : [];
    parts.push(['| Object | Plan |', '|---|---|', ...listed.map(tableLine), ...more].join('\n'));
    const lines = takeFitting(listed.flatMap(warnings), room / 6, String);
    if (lines.length) parts.push(lines.join('\n'));
  }
  const asked = replan ? `Checked again for ${code(replan.by)} (comment ${replan.id}). ` : '';
  const hint = ignoresCommands
    ? "Commands are ignored, because nigari's token may not read who has write access."
    : 'Comment `!replan` to plan again.';
  const footer = markup.small(asked + hint);
  const left = room - bytes(parts.join('\n\n') + footer) - 400;
  return [...parts, ...detailsBlocks(listed, pull, left, markup), footer].join('\n\n');
}

function tableLine(row: Row): string {
  const name = code(keyOf(row.object));
  const isBold = destructiveCount(row) > 0 || hasFailed(row);
  return `| ${row.url ? `[${name}](${row.url})` : name} | ${isBold ? `**${describeRow(row)}**` : describeRow(row)} |`;
}

function lossLine(change: ListedChange, name: string): string {
  const { action, address, deposed } = change;
  const what = deposed ? `the deposed object ${code(deposed)} of ${code(address)}` : code(address);
  const steps = unusualSteps(change);
  const warning = destroysImport(change) ? `. ${importWarning}` : '';
  return `- **${action === 'delete' ? 'Destroys' : 'Replaces'}** ${what} in ${name}${steps ? ` (${steps})` : ''}${warning}`;
}

function warnings(row: Row): string[] {
  const name = code(keyOf(row.object));
  const changes = row.summary?.changes ?? [];
  const unnamed = destructiveCount(row) - changes.length;
  const { verdicts = [], approvals } = row.guardrails ?? {};
  const words = { deny: 'Cannot be applied', hold: 'Will wait for approval', warn: 'Warning' };
  return [
    ...verdicts.map(
      (verdict) =>
        `- **${words[verdict.action]}** (${isGuardrail(verdict.name) ? 'guardrail ' : ''}${code(verdict.name)} of ${name}): ${code(verdict.message)}`,
    ),
    ...(approvals ? [`- ${name} needs the approval of ${approvals} ${approvals > 1 ? 'people' : 'person'}.`] : []),
    ...changes.map((change) => lossLine(change, name)),
    ...(unnamed > 0 ? [`- **Destroys or replaces** ${unnamed} more in ${name}`] : []),
    ...(row.unknown ? [`- The preview of ${name} is partial: ${code(row.unknown)}`] : []),
    ...(row.ignored.length
      ? [`- A preview cannot change ${row.ignored.map(code).join(', ')}: ${name} was planned without that.`]
      : []),
  ];
}

function detailsBlocks(rows: Row[], pull: number, room: number, markup: Markup): string[] {
  const blockOf = (row: Row, text: string, cut: boolean) => detailsBlock(row, pull, text, cut, markup);
  const withText = rows.filter(({ text }) => text);
  const shown = takeFitting(withText, room, (row) => blockOf(row, ' '.repeat(minPlanBytes), true));
  const left = room - bytes(shown.map((row) => blockOf(row, '', true)).join('\n\n'));
  const blocks = shareRoom(shown, left, (row, share) => {
    const { text, cut } = blocksOfRow(row, share);
    return { text: blockOf(row, text, cut), used: bytes(text) };
  });
  const omitted = withText.length - shown.length;
  const rest = `${omitted} more plans do not fit here. Read one with \`nigari show plan NAME --pull ${pull}\`.`;
  return [...blocks, ...(omitted ? [rest] : [])];
}

/** Reports have a block of their own, with up to half of the room, so that a long plan does not push them out. */
function blocksOfRow({ text = '', reportsAt }: Row, room: number): { text: string; cut: boolean } {
  if (reportsAt === undefined) return cutBlock(text, room);
  const reports = cutBlock(text.slice(reportsAt).trim(), Math.floor(room / 2));
  const plan = cutBlock(text.slice(0, reportsAt), room - bytes(reports.text) - 2);
  return { text: `${plan.text}\n\n${reports.text}`, cut: plan.cut || reports.cut };
}

function detailsBlock(row: Row, pull: number, text: string, cut: boolean, markup: Markup): string {
  const { object, url } = row;
  const command = code(`nigari show plan ${object.name} -n ${object.namespace} --pull ${pull}`);
  const rest = cut
    ? `\n\nCut to fit. ${url ? `[Read all of it](${url}), or run` : 'For all of it, run'} ${command}.`
    : '';
  return markup.section(keyOf(object), describeRow(row), text + rest, hasFailed(row));
}

/** The comment with what became of its plans. The plans stay as they were when the pull request was merged. */
export function withResults(body: string, results: { object: ObjectName; result: string }[]): string {
  const lines = takeFitting(
    results.map(({ object, result }) => `- ${code(keyOf(object))}: ${result}`),
    resultsBytes - 200,
    String,
  );
  const more = results.length > lines.length ? `\n- ${results.length - lines.length} more: see \`nigari get\`.` : '';
  const { hidden, afterHidden } = markerOf(body)?.markup ?? html;
  const resultsStart = `\n\n${hidden('results')}${afterHidden}`;
  return `${body.split(resultsStart, 1)[0]}${resultsStart}### After the merge\n\n${lines.join('\n')}${more}`;
}

// The marker is the comment's first line, and hidden. nigari finds its comment by it after a restart, and reads
// from it which plans were shown when the pull request was merged.

const markerLine = (id: string, shown: string[], markup: Markup): string =>
  markup.hidden(['nigari', id, ...shown].join(' '));

export const ownComment = (comments: Comment[], id: string): Comment | undefined =>
  comments.find(({ own, body }) => own && markerOf(body)?.words[0] === id);

export const shownIn = (body: string): string[] => markerOf(body)?.words.slice(1) ?? [];

/** An HMAC, so that nobody can forge it or copy it from another pull request. */
export const shownMark = (planKey: string, uid: string, pull: number, effect: string): string =>
  keyedHash(planKey, 'shown', uid, pull, effect).slice(0, 20);
