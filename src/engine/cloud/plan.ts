// A plan in a workspace whose runs are on the service's machines.

import { statSync } from 'node:fs';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import { pullState } from '../cli/commands.ts';
import type { EnginePlan, PlanRequest } from '../driver.ts';
import { mentionsCheck } from '../formats/checks.ts';
import { EngineError } from '../formats/diagnostics.ts';
import { readPlanJson } from '../formats/plan-json.ts';
import { readState } from '../formats/state.ts';
import { type Service, ServiceError } from './api.ts';
import { clearQueue, keepOneRun, markOf, tryCleanup } from './own-runs.ts';
import { planRemotely } from './plan-command.ts';
import { abandon, can, hasEnded, planJson, poll, type Run, readRun, runUrl } from './runs.ts';
import { withUpload } from './upload.ts';
import type { Remote, RunReference } from './workspace.ts';

export interface RemotePlan {
  plan: EnginePlan;
  json: Buffer;
  runId: string;
}

function savesPlans({ config, version, workspace }: Service): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return config.type === 'cloud' && (major > 2 || (major === 2 && minor >= 6)) && !workspace.attributes['vcs-repo'];
}

export async function planOnService(remote: Remote, request: PlanRequest): Promise<RemotePlan> {
  const { setup, session, service, local } = remote;
  const { destroy, targets, replace } = setup.inputs;
  let runId: string | undefined;
  const onRun = (id: string) => {
    runId = id;
    setup.log(`Planning at ${runUrl(service, id)}`);
  };
  const plan = (file?: string) =>
    planRemotely(
      session,
      { file, destroy, targets, replace, lockTimeout: setup.options.lockTimeout },
      { onRun, onLine: setup.log },
    );
  function saveIfPossible() {
    setup.place(local.files.plan, '');
    return plan(local.files.plan).catch((error: unknown) => {
      if (error instanceof EngineError && error.says(/Saving a generated plan is currently not/)) return plan();
      throw error;
    });
  }

  // A preview is a speculative run, and leaves the object's own runs alone.
  const savedRuns = request.purpose === 'preview' ? [] : await clearQueue(remote);
  try {
    const saving = request.purpose === 'approval' && savesPlans(service);
    const text = await setup.timed('plan', () => withUpload(remote, saving ? saveIfPossible : plan));
    if (!runId) throw new ServiceError('plan', 'The engine did not name its remote run');
    return await readPlan(remote, request, await untilPlanned(remote, runId), text, savedRuns);
  } catch (error) {
    // An interrupted engine only stops following the run.
    if (runId) await tryCleanup(remote, abandon(service, runId, `${markOf(remote)} Its job was stopped or failed.`));
    throw error;
  }
}

/** The run, once its plan and the checks after it are over. */
export function untilPlanned({ session, service }: Remote, id: string): Promise<Run> {
  return poll(async () => {
    const run = await readRun(service, id);
    const needsPerson = /^(policy_override|policy_soft_failed|post_plan_awaiting_decision)$/.test(
      run.attributes.status,
    );
    return (hasEnded(run) || can(run, 'confirm') || needsPerson) && run;
  }, session.signal);
}

async function readPlan(
  remote: Remote,
  request: PlanRequest,
  run: Run,
  text: string,
  savedRuns: Run[],
): Promise<RemotePlan> {
  const { setup, session, service, local } = remote;
  const { status, 'has-changes': changes = false, 'save-plan': saved = false } = run.attributes;
  if (status !== 'planned_and_finished' && !can(run, 'confirm')) {
    throw new ServiceError('plan', `The remote run is ${status}`, `See ${runUrl(service, run.id)}`);
  }
  const [shown, state] = await Promise.all([
    changes || mentionsCheck(text) ? planJson(service, run) : '{}',
    pullState(session).then(readState),
  ]);
  const json = Buffer.from(shown);
  const { digest, effect } = readPlanJson(json);
  // A service that knows no saved plans has made an ordinary run, which holds the queue.
  if (!saved) await abandon(service, run.id, 'It is made again when it has been approved.');

  let runId = run.id;
  if (request.purpose === 'approval') {
    const versions = canonicalJson(local.installed().versions);
    const key = keyedHash(request.idKey, 'run', digest, versions, state.lineage, state.serial).slice(0, 16);
    const fresh = saved && changes ? { id: runId, key } : undefined;
    runId = (await tryCleanup(remote, keepOneRun(remote, savedRuns, fresh, !request.replacesStale))) ?? runId;
  }

  const reference: RunReference = { run: runId, workspace: service.workspace.id, digest: effect };
  const file = Buffer.from(JSON.stringify(reference));
  setup.place(local.files.plan, file);
  // Whatever the plan wrote is on the service's machines, so no file here belongs to it.
  const startedAt = statSync(local.files.plan).ctimeMs + 1;
  return {
    plan: { changes, text: Buffer.from(text), startedAt, file, state, remote: { url: runUrl(service, runId), saved } },
    json,
    runId,
  };
}
