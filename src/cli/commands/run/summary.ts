// `run --summary`: gathers the plans that wait, the previews, and what this command has applied.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Client, Resource } from '../../../client/client.ts';
import { inParallel } from '../../../client/in-parallel.ts';
import { type Item, readRollouts, textOf } from '../../../client/rollout/rollout.ts';
import { runsOf } from '../../../client/runs.ts';
import { keyOf } from '../../../model/objects.ts';
import { describeVerdict } from '../../../plan/describe.ts';
import { beganApply } from '../../../plan/history/retention.ts';
import { messageOf, UserError } from '../../../support/errors.ts';
import { withClient } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { commandFor, fleetCommand } from '../../output/hints.ts';
import {
  type RunSummary,
  type SummaryPlan,
  summaryMarkdown,
  unfinishedSummary,
} from '../../output/markdown-summary.ts';
import { kindOf, notesOn } from '../../output/rollout.ts';

export interface Outcome {
  exitCode: number;
  resources: Resource[];
  /** The errors that belong to no object's status. */
  errors: string[];
  newDataFolder?: boolean;
}

async function appliesSince(client: Client, { metadata }: Resource, since: number): Promise<SummaryPlan[]> {
  const details = await client.get(metadata);
  const runs = details ? await runsOf(client, details) : [];
  const applies = runs.filter((run) => beganApply(run) && (run.apply?.startedAt ?? 0) >= since);
  return Promise.all(
    applies.toReversed().map(async ({ plan, result }) => ({
      kind: result === 'applied' ? 'applied' : 'failed apply',
      id: plan?.id,
      summary: plan?.summary,
      text: (plan && (await client.readBlob(metadata, plan.text))?.toString()) ?? 'The text of the plan is gone.',
      notes: (plan?.guardrails?.verdicts ?? []).map(describeVerdict),
    })),
  );
}

const waitingPlan = async (client: Client, item: Item): Promise<SummaryPlan> => ({
  kind: kindOf(item),
  id: item.run?.plan.id,
  summary: item.summary,
  text: await textOf(client, item),
  notes: notesOn(item),
});

async function gather(client: Client, options: GlobalOptions, outcome: Outcome, since: number): Promise<RunSummary> {
  const objects = outcome.resources.map((resource) => ({ resource, plans: [] as SummaryPlan[] }));
  const { whole } = await readRollouts(client, options.namespace, { timeoutMs: 60_000 }, outcome);
  const items = new Map(whole.items.map((item) => [keyOf(item.details.object), item]));
  const shown: Item[] = [];
  await inParallel(objects, async ({ resource, plans }) => {
    plans.push(...(await appliesSince(client, resource, since)));
    const item = items.get(keyOf(resource.metadata));
    if (!item) return;
    plans.push(await waitingPlan(client, item));
    shown.push(item);
  });
  // The rollout would also approve plans of other commands, which this summary does not show.
  const isWhole = shown.length === whole.items.length && whole.items.some(({ run, obstacle }) => run && !obstacle);
  const single = whole.items.flatMap((item) => {
    const { run, obstacle, isForbidden, details } = item;
    const needsOwn = run && shown.includes(item) && !isForbidden && (!isWhole || obstacle);
    return needsOwn ? commandFor(options, 'approve', details.object, run.plan.id) : [];
  });
  const approve = isWhole ? [fleetCommand(options, 'rollout approve', whole.id), ...single] : single;
  return { ...outcome, objects, approve };
}

/** The file is written first too: a path that cannot be written stops the run, and no earlier summary outlasts it. */
export async function withSummary(file: string, options: GlobalOptions, work: () => Promise<Outcome>) {
  function write(text: string): void {
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    } catch (error) {
      throw new UserError(`--summary needs a file that it can write: ${messageOf(error)}`);
    }
  }
  const startedAt = Date.now();
  write(unfinishedSummary);
  try {
    const outcome = await work();
    write(summaryMarkdown(await withClient(options, (client) => gather(client, options, outcome, startedAt))));
    return outcome;
  } catch (error) {
    write(summaryMarkdown({ exitCode: 1, errors: [messageOf(error)], objects: [], approve: [] }));
    throw error;
  }
}
