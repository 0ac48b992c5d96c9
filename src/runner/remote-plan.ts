// A plan in a workspace whose runs are on the service's machines.
import { statSync, writeFileSync } from 'node:fs';
import { pullState } from '../engine/cli/commands.ts';
import { type Service, ServiceError } from '../engine/cloud/api.ts';
import { planRemotely } from '../engine/cloud/plan-command.ts';
import { abandon, can, hasEnded, planJson, poll, type Run, readRun, runUrl } from '../engine/cloud/runs.ts';
import { EngineError } from '../engine/formats/diagnostics.ts';
import { readPlanJson } from '../engine/formats/plan-json.ts';
import { readState } from '../engine/formats/state.ts';
import { keyedHash } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';
import { type Context, isPreview, timed } from './context.ts';
import type { MadePlan } from './execution.ts';
import { currentVersions } from './initialize.ts';
import { type Bookmark, clearQueue, keepOneRun, markOf, tidily } from './remote-runs.ts';
import { withUpload } from './remote-upload.ts';

/** The run with which an apply job checked its plan. The service may have archived the files of the first one. */
export const checkingRuns = new WeakMap<Context, string>();

function savesPlans({ config, version, workspace }: Service): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return config.type === 'cloud' && (major > 2 || (major === 2 && minor >= 6)) && !workspace.attributes['vcs-repo'];
}

export async function makeRemotePlan(context: Context, service: Service): Promise<MadePlan> {
  const { job, session, planFile } = context;
  const { destroy, targets } = job.inputs;
  let runId: string | undefined;
  const onRun = (id: string) => {
    runId = id;
    context.log(`Planning at ${runUrl(service, id)}`);
  };
  const plan = (file?: string) =>
    planRemotely(
      session,
      { file, destroy, targets, lockTimeout: job.options.lockTimeout },
      { onRun, onLine: context.log },
    );
  const saveIfPossible = () =>
    plan(planFile).catch((error: unknown) => {
      if (error instanceof EngineError && error.says(/Saving a generated plan is currently not/)) return plan();
      throw error;
    });

  // A preview is a speculative run, and leaves the object's own runs alone.
  if (!isPreview(context)) await clearQueue(context, service);
  try {
    const saving = job.kind === 'plan' && !job.preview && savesPlans(service);
    const text = await timed(context, 'plan', () => withUpload(context, service, saving ? saveIfPossible : plan));
    if (!runId) throw new ServiceError('plan', 'The engine did not name its remote run');
    return await describe(context, service, await planned(context, service, runId), text);
  } catch (error) {
    // An interrupted engine only stops following the run.
    if (runId) await tidily(context, abandon(service, runId, `${markOf(context)} Its job was stopped or failed.`));
    throw error;
  }
}

/** The run, once its plan and the checks after it are over. */
export function planned({ session }: Context, service: Service, id: string): Promise<Run> {
  return poll(async () => {
    const run = await readRun(service, id);
    const needsPerson = /^(policy_override|policy_soft_failed|post_plan_awaiting_decision)$/.test(
      run.attributes.status,
    );
    return (hasEnded(run) || can(run, 'confirm') || needsPerson) && run;
  }, session.signal);
}

async function describe(context: Context, service: Service, run: Run, text: string): Promise<MadePlan> {
  const { job, session, planFile } = context;
  const { status, 'has-changes': changes = false, 'save-plan': saved = false } = run.attributes;
  if (status !== 'planned_and_finished' && !can(run, 'confirm')) {
    throw new ServiceError('plan', `The remote run is ${status}`, `See ${runUrl(service, run.id)}`);
  }
  const [json, state] = await Promise.all([
    changes ? planJson(service, run) : '{}',
    pullState(session).then(readState),
  ]);
  const { digest } = readPlanJson(json);
  // A service that knows no saved plans has made an ordinary run, which holds the queue.
  if (!saved) await abandon(service, run.id, 'It is made again when it has been approved.');

  let id = run.id;
  if (job.kind === 'plan' && !job.preview) {
    const key = keyedHash(
      job.idKey,
      'run',
      digest,
      canonicalJson(currentVersions(context)),
      state.lineage,
      state.serial,
    );
    const fresh = saved && changes ? { id, key: key.slice(0, 16) } : undefined;
    id = (await tidily(context, keepOneRun(context, service, fresh))) ?? id;
  } else checkingRuns.set(context, id);

  const bookmark: Bookmark = { run: id, workspace: service.workspace.id, digest };
  const file = Buffer.from(JSON.stringify(bookmark));
  writeFileSync(planFile, file, { mode: 0o600 });
  return {
    changes,
    text,
    // Whatever the plan wrote is on the service's machines, so no file here belongs to it.
    startedAt: statSync(planFile).ctimeMs + 1,
    file,
    state,
    json: async () => json,
    remote: { url: runUrl(service, id), saved },
  };
}
