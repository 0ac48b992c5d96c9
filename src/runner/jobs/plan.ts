import { type PlanContent, readPlanJson } from '../../engine/formats/plan-json.ts';
import type { State } from '../../engine/formats/state.ts';
import type { Outcome, PlanJob } from '../../model/job.ts';
import { planId, samePlan } from '../../plan/plan-id.ts';
import { canonicalJson } from '../../support/json.ts';
import { checkFormerGuardrails, codeHash } from '../changes/accidents.ts';
import { checkPlan } from '../changes/checks.ts';
import { isNoise } from '../changes/ignored-drift.ts';
import { describePlan } from '../changes/summary.ts';
import { type Context, saveOutputs } from '../context.ts';
import { makePlan } from '../execution.ts';
import { currentVersions, initialize, withInit } from '../initialize.ts';
import { mendOwnState } from '../recovery/damaged-state.ts';
import { pastLock } from '../recovery/locks.ts';
import { rescue } from '../recovery/rescue.ts';
import { readablePlan } from '../warnings.ts';
import { foldersOf, packAttachments } from '../workspace/attachments.ts';
import { strayStateFailure, writeFiles } from '../workspace/prepare.ts';
import { holdForPerson } from './break-glass.ts';
import { checkedPlan } from './checked-plan.ts';

export async function runPlan(context: Context, job: PlanJob): Promise<Outcome> {
  const { host } = context;
  const prepared = await writeFiles(context);
  const { committedLock, strayState } = prepared;
  await mendOwnState(context);
  await rescue(context);
  const {
    shown: changes,
    creates,
    text,
    startedAt,
    file,
    state,
    remote,
  } = await initAndPlan(context, job, committedLock);
  if (strayState && state.empty && changes) throw strayStateFailure(context, strayState);
  context.versions = currentVersions(context);
  context.findings.code = codeHash(context);
  await checkPlan(context, prepared, state, changes?.content);
  if (!changes || isIgnoredDrift(context, job, changes.content)) {
    const ignored = 'No changes. All that has drifted is in guardrails.ignoreDrift.';
    const message = changes ? ignored : context.redact(text).trim().slice(0, 4000);
    host.log(message.split('\n')[0] ?? '');
    return { type: 'no-changes', message, ...(await saveOutputs(context, state)) };
  }

  const { json, content } = changes;
  const { summary, effect, guardrails, storeChanges } = await describePlan(context, content, json);
  await checkFormerGuardrails(context, job, { changes: content.changes, json }, guardrails);
  const fresh = idOf(context, job.ref, job.idKey, content, state);
  const same = job.pending && samePlan(job.pending.id, fresh) ? job.pending : undefined;
  if (same && !same.stale) return { type: 'same-plan' };
  const id = same?.id ?? fresh;
  const shown = Buffer.from(readablePlan(context, text));
  const [attachments, readable, saved, copy, payload, byResource] = await Promise.all([
    host.blobs.put('attachments', packAttachments(context, content, creates, startedAt), id),
    host.blobs.put('text', shown, id),
    host.blobs.put('plan', file, id),
    job.copy && host.blobs.put(job.copy, job.copy === 'human' ? shown : Buffer.from(json), id),
    job.payload ? host.blobs.put('payload', Buffer.from(json), id) : undefined,
    storeChanges(),
  ]);
  const { lineage, serial, empty } = state;
  return {
    type: 'changes',
    plan: {
      id,
      summary,
      state: { lineage, serial, empty },
      file: saved,
      attachments,
      text: readable,
      copy,
      payload,
      remote,
      folders: foldersOf(context),
      effect,
      guardrails,
      changes: byResource,
    },
  };
}

/** With other versions of providers or modules, a change is not drift. */
const isIgnoredDrift = (
  { versions, strayed, job: { recovery } }: Context,
  { ignoreDrift }: PlanJob,
  plan: PlanContent,
) =>
  ignoreDrift !== undefined &&
  !strayed &&
  !recovery.doubt &&
  canonicalJson(versions) === canonicalJson(ignoreDrift.versions ?? versions) &&
  isNoise(plan.changes, ignoreDrift.patterns);

async function initAndPlan(context: Context, { glass }: PlanJob, lock: string | undefined) {
  if (glass) {
    // A folder that cannot be initialised is a good reason to look at it.
    await initialize(context, { lock }).catch(() => context.log('init failed.'));
    await holdForPerson(context);
    await writeFiles(context);
  }
  return pastLock(context, () => withInit(context, { lock, force: glass }, () => checkedPlan(context)));
}

const idOf = (context: Context, ref: string, idKey: string, { digest }: PlanContent, state: State) =>
  planId(ref, idKey, digest + canonicalJson(currentVersions(context)), state);

/** Whether planning again, in a folder that is ready, gives the plan with this ID. */
export async function stillPlans(context: Context, id: string, idKey: string): Promise<boolean> {
  const { state, json } = await pastLock(context, () => makePlan(context));
  const content = readPlanJson(await json());
  return samePlan(id, idOf(context, 'again', idKey, content, state));
}
