import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { plan, pullState, showPlan } from '../engine/commands.ts';
import { EngineError } from '../engine/diagnostics.ts';
import { type PlannedChange, readPlanJson } from '../engine/plan-json.ts';
import { readState, stateInPlan } from '../engine/state.ts';
import type { Outcome, PlanJob } from '../model/job.ts';
import type { PlanSummary } from '../model/records.ts';
import { actionOrder, describeCounts } from '../plan/describe.ts';
import { planId, samePlan } from '../plan/plan-id.ts';
import { packAttachments } from './attachments.ts';
import { addSecrets, type Context, saveOutputs, timed } from './context.ts';
import { pastOwnLock } from './locks.ts';
import { initialize, writeFiles } from './prepare.ts';
import { type Redact, replacedSecrets } from './redact.ts';

export async function runPlan(context: Context, job: PlanJob): Promise<Outcome> {
  const { session, planFile, host } = context;
  const { changes, text, startedAt } = await pastOwnLock(context, () => initAndPlan(context));
  const file = readFileSync(planFile);
  const state = stateInPlan(file) ?? readState(await pullState(session));
  if (!changes) {
    const message = context.redact(text).trim().slice(0, 4000);
    host.log(message.split('\n')[0] ?? '');
    return { type: 'no-changes', message, ...(await saveOutputs(context, state)) };
  }

  const json = await timed(context, 'show', () => showPlan(session, planFile));
  const content = readPlanJson(json);
  if (context.secrets.length) {
    addSecrets(
      context,
      content.changes.flatMap(({ before, after }) => replacedSecrets(before, after, context.redact)),
    );
  }
  const summary = summarize(content.changes, context.redact);
  host.log(`Plan: ${describeCounts(summary)}.`);

  const fresh = planId(job.ref, job.idKey, content.digest, state);
  const same = job.pending && samePlan(job.pending.id, fresh) ? job.pending : undefined;
  if (same && !same.stale) return { type: 'same-plan' };
  const id = same?.id ?? fresh;
  const shown = Buffer.from(context.redact(text));
  const [attachments, readable, saved, copy] = await Promise.all([
    host.blobs.put('attachments', packAttachments(context, content, startedAt), id),
    host.blobs.put('text', shown, id),
    host.blobs.put('plan', file, id),
    job.copy && host.blobs.put(job.copy, job.copy === 'human' ? shown : Buffer.from(json), id),
  ]);
  const { lineage, serial } = state;
  return {
    type: 'changes',
    plan: { id, summary, state: { lineage, serial }, file: saved, attachments, text: readable, copy },
  };
}

async function initAndPlan(context: Context) {
  const { session, planFile, job } = context;
  const { committedLock: lock } = await writeFiles(context);
  const run = async () => {
    // The file system's own clock tells which files the plan writes.
    writeFileSync(planFile, '', { mode: 0o600 });
    const startedAt = statSync(planFile).ctimeMs;
    const options = { file: planFile, destroy: job.inputs.destroy };
    return { startedAt, ...(await timed(context, 'plan', () => plan(session, options, context.log))) };
  };
  const initialized = await initialize(context, { lock });
  try {
    return await run();
  } catch (error) {
    if (initialized || !needsInit(error)) throw error;
    await initialize(context, { lock, force: true });
    return run();
  }
}

/** Whether the engine finds its folder incomplete, although `init` has run for these inputs. */
export const needsInit = (error: unknown): boolean =>
  error instanceof EngineError &&
  error.says(/\b(tofu|terraform) init\b|plugins are not installed|Failed to load plugin schemas/);

function summarize(changes: PlannedChange[], redact: Redact): PlanSummary {
  const counts: PlanSummary['counts'] = {};
  for (const { action } of changes) counts[action] = (counts[action] ?? 0) + 1;
  const first = changes.toSorted((a, b) => actionOrder.indexOf(a.action) - actionOrder.indexOf(b.action)).slice(0, 20);
  return { counts, changes: first.map(({ action, address }) => ({ action, address: redact(address).slice(0, 300) })) };
}
