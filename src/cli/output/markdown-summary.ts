// What `run --summary` writes: the outcome of a run as Markdown, for the page of a CI job.
import type { Resource } from '../../client/client.ts';
import { keyOf } from '../../model/objects.ts';
import type { PlanSummary } from '../../model/records/plan.ts';
import { readyOf } from '../../model/status.ts';
import { summaryMarker } from '../../model/summary.ts';
import { describeCounts, destructiveCount } from '../../plan/describe.ts';
import { classify, isFailure, standings } from '../../plan/status/classify.ts';
import { block, bytes, code, cutBlock } from '../../pull-requests/comment/markdown.ts';
import { shareRoom, takeFitting } from '../../pull-requests/comment/room.ts';
import { describeLosses } from './rollout.ts';

const kindWords = {
  waiting: 'Plan',
  preview: 'Preview',
  'empty preview': 'Preview: no changes',
  'unknown preview': 'Preview: not known yet',
  'failed preview': 'Preview failed',
  applied: 'Applied',
  'failed apply': 'Apply failed',
};

export interface SummaryPlan {
  kind: keyof typeof kindWords;
  id?: string;
  summary?: PlanSummary;
  text: string;
  /** Holds, verdicts and the like. */
  notes: string[];
}

export interface SummaryObject {
  resource: Resource;
  plans: SummaryPlan[];
}

export interface RunSummary {
  exitCode: number;
  /** Those that belong to no object. */
  errors: string[];
  objects: SummaryObject[];
  /** The commands that approve what waits. */
  approve: string[];
}

/** GitHub shows no summary of more than 1 MiB. */
const summaryBytes = 1_000_000;
const minPlanBytes = 2000;

const page = (heading: string, ...parts: string[]) =>
  `${[summaryMarker, `## nigari: ${heading}`, ...parts].filter(Boolean).join('\n\n')}\n`;

export const unfinishedSummary = page('the run has not ended');

function headingOf({ exitCode, objects }: RunSummary): string {
  if (exitCode === 1) return 'failed';
  if (exitCode === 2) return 'changes are waiting';
  return objects.some(({ plans }) => plans.some(({ kind }) => kind === 'applied')) ? 'applied' : 'no changes';
}

function changesOf({ kind, summary }: SummaryPlan): string {
  const counts = summary && describeCounts(summary);
  return [kindWords[kind], counts].filter(Boolean).join(': ');
}

const isFailedPreview = ({ kind }: SummaryPlan) => kind === 'failed preview';

function tableRow({ resource, plans }: SummaryObject): string {
  const standing = classify(resource);
  const changes = plans.map((plan) =>
    destructiveCount(plan) || isFailedPreview(plan) ? `**${changesOf(plan)}**` : changesOf(plan),
  );
  const cells = [
    code(keyOf(resource.metadata)),
    isFailure(standing) ? `**${standing}**` : standing,
    changes.join('; '),
  ];
  return `| ${cells.join(' | ')} |`;
}

function warningsOf({ resource: { metadata, status }, plans }: SummaryObject): string[] {
  const lines = plans.flatMap((plan) => [...describeLosses(plan), ...plan.notes]);
  const name = code(keyOf(metadata));
  return [...lines, ...(status?.warnings ?? [])].map((line) => `- ${name}: ${code(line.slice(0, 1000))}`);
}

/** The first lines that fit, and how many do not. */
function fitting(lines: string[], room: number, rest: (count: number) => string): string[] {
  const kept = takeFitting(lines, room, (line) => `${line}\n`);
  return kept.length < lines.length ? [...kept, rest(lines.length - kept.length)] : kept;
}

interface Section {
  title: string;
  text: string;
  isOpen?: boolean;
}

/** Names and IDs have no character that means something in HTML, unless their manifest is invalid. */
const inHtml = (text: string) => `<code>${text.replace(/[^\w./-]/g, '?')}</code>`;

function sectionsOf({ resource, plans }: SummaryObject): Section[] {
  const name = inHtml(keyOf(resource.metadata));
  const own = plans.map((plan) => ({
    title: `${name}, ${changesOf(plan)}${plan.id ? ` (${inHtml(plan.id)})` : ''}`,
    text: plan.text,
    isOpen: isFailedPreview(plan),
  }));
  const standing = classify(resource);
  const message = readyOf(resource.status)?.message;
  const isExplained = standing === 'ready' || (!isFailure(standing) && plans.length > 0);
  return message && !isExplained ? [{ title: `${name}, ${standing}`, text: message, isOpen: true }, ...own] : own;
}

function detailsOf(sections: Section[], room: number): string[] {
  const render = ({ title, isOpen }: Section, body: string) =>
    `<details${isOpen ? ' open' : ''}><summary>${title}</summary>\n\n${body}\n\n</details>`;
  const shown = sections.slice(0, Math.floor(room / (minPlanBytes + 1000)));
  const rendered = shareRoom(shown, room, (section, share) => {
    const { text, cut } = cutBlock(section.text, share - 1000);
    const whole = render(section, cut ? `${text}\n\nCut to fit. \`nigari show plan\` prints all of it.` : text);
    return { text: whole, used: bytes(whole) + 2 };
  });
  const omitted = sections.length - shown.length;
  return [...rendered, ...(omitted ? [`${omitted} more do not fit.`] : [])];
}

export function summaryMarkdown(run: RunSummary, limit = summaryBytes): string {
  const { errors, approve } = run;
  const urgency = ({ resource }: SummaryObject) => standings.indexOf(classify(resource));
  const objects = run.objects.toSorted((a, b) => urgency(a) - urgency(b));
  const rows = fitting(objects.map(tableRow), limit / 5, (count) => `| ${count} more | | |`);
  const parts = [
    errors.length ? cutBlock(errors.join('\n'), limit / 10).text : '',
    rows.length ? ['| Object | Status | Changes |', '|---|---|---|', ...rows].join('\n') : '',
    fitting(objects.flatMap(warningsOf), limit / 5, (count) => `- ${count} more`).join('\n'),
    approve.length
      ? `To approve:\n\n${block(fitting(approve, limit / 20, (count) => `# ${count} more`).join('\n'))}`
      : '',
  ];
  const room = limit - bytes(parts.join('\n\n')) - 200;
  return page(headingOf(run), ...parts, ...detailsOf(objects.flatMap(sectionsOf), room));
}
