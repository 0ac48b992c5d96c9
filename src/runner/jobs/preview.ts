// Plans a pull request against the object's real state. It takes no lock, and keeps no plan file that could be applied.

import { readPlanJson } from '../../engine/formats/plan-json.ts';
import type { Outcome } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import { stateChange } from '../../plan/state/state-check.ts';
import { checkPlan } from '../changes/checks.ts';
import { describePlan } from '../changes/summary.ts';
import { type Context, timed } from '../context.ts';
import { makePlan } from '../execution.ts';
import { withInit } from '../initialize.ts';
import { seen } from '../recovery/state-access.ts';
import { readablePlan } from '../warnings.ts';
import { writeFiles } from '../workspace/prepare.ts';

export async function runPreview(context: Context): Promise<Outcome> {
  const { job, host } = context;
  // It holds no lock, and the object's own work may be waiting.
  context.session.graceMs = 2000;
  const prepared = await writeFiles(context);
  const made = await withInit(context, { lock: prepared.committedLock }, () => makePlan(context));
  const strayed = stateChange(job.recovery.known, seen(context, made.state), job.object.name);
  if (strayed)
    throw new Failure('StateChanged', "It was not planned against the object's own state. Does it change the backend?");
  if (!made.changes) return { type: 'previewed' };

  const json = await timed(context, 'show', made.json);
  const content = readPlanJson(json);
  await checkPlan(context, prepared, made.state, content);
  const { summary, storeChanges, ...rest } = await describePlan(context, content, json);
  const text = await host.blobs.put('text', Buffer.from(readablePlan(context, made.text)));
  const changes = summary.changes.filter(({ action }) => action === 'delete' || action === 'replace').slice(0, 10);
  return {
    type: 'previewed',
    plan: { ...rest, summary: { ...summary, changes }, text, changes: await storeChanges() },
  };
}
