// A rollout for people: what it destroys, its order, and then each plan.

import type { Item } from '../../client/rollout/rollout.ts';
import { keyOf } from '../../model/objects.ts';
import type { PlanSummary } from '../../model/records/plan.ts';
import {
  describeChange,
  describeCounts,
  describeVerdict,
  destructiveCount,
  isDestructive,
} from '../../plan/describe.ts';
import { table } from './print.ts';

export interface Shown {
  item: Item;
  text: string;
}

export const itemJson = ({ details: { object }, ...item }: Item, text: string) => ({
  namespace: object.namespace,
  name: object.name,
  certainty: item.certainty,
  counts: item.summary?.counts ?? {},
  text,
  planId: item.run?.plan.id,
  reason: item.reason,
  obstacle: item.obstacle,
  holds: item.holds,
  guardrails: item.verdicts,
});

/** A preview without a plan counts as empty only if all of its inputs were known. */
export function kindOf({ run, hasFailed, summary, certainty }: Item) {
  if (run) return 'waiting';
  if (hasFailed) return 'failed preview';
  if (summary) return 'preview';
  return certainty === 'exact' ? 'empty preview' : 'unknown preview';
}

const inPlaceOfCounts: Partial<Record<ReturnType<typeof kindOf>, string>> = {
  'failed preview': 'its preview has failed',
  'empty preview': 'no changes',
  'unknown preview': 'not known yet',
};

const changesOf = (item: Item): string =>
  inPlaceOfCounts[kindOf(item)] ?? (item.summary ? describeCounts(item.summary) : '');

/** What a plan destroys or replaces, as far as its summary lists that. */
export function describeLosses(plan: { summary?: PlanSummary }): string[] {
  const listed = (plan.summary?.changes ?? []).filter(isDestructive);
  const more = destructiveCount(plan) - listed.length;
  return [
    ...listed.map((change) => describeChange(change, change.action === 'delete' ? 'destroy' : 'replace')),
    ...(more > 0 ? [`${more} more`] : []),
  ];
}

export const notesOn = ({ certainty, reason, holds, verdicts, approvals, obstacle }: Item): string[] => [
  ...(certainty === 'partial' && reason ? [reason] : []),
  ...holds.map((hold) => `Held: ${hold}`),
  ...verdicts.map(describeVerdict),
  ...(approvals && approvals > 1 ? [`It needs the approval of ${approvals} people.`] : []),
  ...(obstacle ? [`The rollout stops here. ${obstacle}`] : []),
];

function sectionOf({ item, text }: Shown): string {
  const { details, run, certainty } = item;
  const key = keyOf(details.object);
  const heading = run ? `Plan ${run.plan.id} for ${key}:` : `Preview of ${key} (${certainty}):`;
  return [heading, text.trim(), notesOn(item).join('\n')].filter(Boolean).join('\n\n');
}

export function rolloutText(id: string, shown: Shown[]): string {
  const destroyed = shown.flatMap(({ item }) =>
    describeLosses(item).map((loss) => `  ${keyOf(item.details.object)}: ${loss}`),
  );
  const rows = shown.map(({ item }, index) => [
    String(index + 1),
    keyOf(item.details.object),
    item.certainty,
    changesOf(item),
  ]);
  return [
    `Rollout ${id}`,
    ...(destroyed.length ? [['It destroys or replaces:', ...destroyed].join('\n')] : []),
    table([['STEP', 'OBJECT', 'CERTAINTY', 'CHANGES'], ...rows]),
    ...shown.map(sectionOf),
  ].join('\n\n');
}
