// Applies a plan on the service's machines, by confirming a run that is known to hold that very plan.
import { readFileSync } from 'node:fs';
import type { ApplyWatch, PlanToApply } from '../driver.ts';
import { EngineError, StalePlan } from '../formats/diagnostics.ts';
import { readPlanJson } from '../formats/plan-json.ts';
import { type Service, ServiceError } from './api.ts';
import { followLog } from './logs.ts';
import { markOf, tryCleanup } from './own-runs.ts';
import { untilPlanned } from './plan.ts';
import * as runs from './runs.ts';
import { type Remote, type RunReference, refuseChangedState, WorkspaceLocked } from './workspace.ts';

/** How long an apply is followed while the service does not answer. */
const outageMs = 600_000;

/** `checkedRun` has just made the same plan again. Its files are used, since the service may have archived the first run's. */
export async function applyOnService(remote: Remote, plan: PlanToApply, watch: ApplyWatch, checkedRun?: string) {
  const { setup, session, service, local } = remote;
  const reference: RunReference = JSON.parse(readFileSync(local.files.plan, 'utf8'));
  if (reference.workspace !== service.workspace.id) throw new StalePlan('It was made in another workspace.');
  if (service.workspace.attributes['vcs-repo']) {
    const detail = 'Such a workspace applies only what its own repository holds. Disconnect it, or set planOnly.';
    throw new ServiceError('apply', 'The workspace is connected to a repository', detail);
  }
  if (service.workspace.attributes.locked) throw new WorkspaceLocked('apply', service.config, service);

  const id = plan.remote?.saved
    ? await savedRun(service, reference)
    : await verifiedRun(remote, checkedRun ?? reference.run, reference.digest);
  try {
    await refuseChangedState(session, plan);
    session.signal.throwIfAborted();
    await confirm(service, id, plan, watch);
  } catch (error) {
    await tryCleanup(remote, runs.abandon(service, id, 'It could not be applied.'));
    throw error;
  }
  setup.log(`Applying at ${runs.runUrl(service, id)}`);
  await follow(remote, id, watch);
}

async function savedRun(service: Service, { run: id }: RunReference): Promise<string> {
  const run = await runs.readRun(service, id).catch((error: unknown) => {
    throw error instanceof ServiceError && error.status === 404 ? new StalePlan('Its run is gone.') : error;
  });
  if (!runs.can(run, 'confirm')) throw new StalePlan(`Its run is ${run.attributes.status}.`);
  return id;
}

/** Queues a run, and lets it wait for confirmation while its plan is compared with the approved one. */
async function verifiedRun(remote: Remote, model: string, digest: string): Promise<string> {
  const { session, service } = remote;
  // A service too old to tell this of a run also takes no such setting for one.
  if (
    service.workspace.attributes['auto-apply'] &&
    (await runs.readRun(service, model)).attributes['auto-apply'] === undefined
  ) {
    const detail = 'This service would apply a run before its plan is checked. Turn the setting off.';
    throw new ServiceError('apply', 'The workspace applies runs automatically', detail);
  }
  const { id } = await runs.repeatRun(service, model, markOf(remote), session.signal);
  try {
    const run = await untilPlanned(remote, id);
    if (run.attributes.status === 'planned_and_finished') throw new StalePlan('Nothing is left to change.');
    if (!runs.can(run, 'confirm')) {
      const log = followLog(service, 'plan', () => {});
      await log.read(run);
      throw failure(service, run, log.errors());
    }
    if (readPlanJson(Buffer.from(await runs.planJson(service, run))).effect !== digest) {
      throw new StalePlan('The run that was to apply it plans something else.');
    }
    return id;
  } catch (error) {
    await tryCleanup(remote, runs.abandon(service, id, 'It was not confirmed to hold the approved plan.'));
    throw error;
  }
}

async function confirm(service: Service, id: string, plan: PlanToApply, watch: ApplyWatch): Promise<void> {
  try {
    await runs.act(service, id, 'apply', `Approved in nigari as ${plan.id}.`);
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    // The answer may be all that was lost, or somebody confirmed the run a moment earlier.
    const run = await runs.readRun(service, id).catch(() => undefined);
    if (run && !runs.can(run, 'confirm')) return;
    if (run || !error.passing) throw error;
    watch.onChange();
    throw notFollowed(service, id, error);
  }
}

async function follow({ setup: { log }, session, service }: Remote, id: string, watch: ApplyWatch): Promise<void> {
  const output = followLog(service, 'apply', watch.onLine);
  let [begun, cancelled, heardAt] = [false, false, Date.now()];
  const begin = () => {
    if (!begun) watch.onChange();
    begun = true;
  };

  async function look() {
    const run = await runs.readRun(service, id);
    heardAt = Date.now();
    const { status } = run.attributes;
    if (status === 'applying' || (runs.hasEnded(run) && status !== 'discarded')) begin();
    // Cancelling interrupts the service's engine, which then saves state. So the run is followed to its end.
    if (session.signal.aborted && !cancelled && runs.can(run, 'cancel')) {
      await runs.act(service, id, 'cancel', 'Its job was stopped.').catch((error: unknown) => {
        if (!(error instanceof ServiceError) || error.passing) throw error;
        log(`The remote run could not be cancelled: ${error.diagnostics[0]?.summary}.`);
      });
      cancelled = true;
    }
    // The run's status decides, so a log that cannot be read is no failure.
    if (begun) await output.read(run).catch(() => {});
    return runs.hasEnded(run) && run;
  }

  const run = await runs.poll(() =>
    look().catch((error: unknown) => {
      const waits = error instanceof ServiceError && error.passing && !session.signal.aborted;
      if (waits && Date.now() - heardAt < outageMs) return undefined;
      begin();
      throw notFollowed(service, id, error);
    }),
  );
  if (run.attributes.status === 'discarded') throw new StalePlan('The service discarded its run.');
  if (run.attributes.status !== 'applied') throw failure(service, run, output.errors());
}

function failure(service: Service, run: runs.Run, errors: EngineError['diagnostics']): EngineError {
  const ending = {
    summary: `The remote run is ${run.attributes.status}`,
    detail: `See ${runs.runUrl(service, run.id)}`,
  };
  // Without the engine's own errors, nobody knows how far the run came.
  return new EngineError('apply', [...errors, ending], errors.length > 0 || run.attributes.status === 'canceled');
}

/** The run may go on, so what it has made is unknown. */
function notFollowed(service: Service, id: string, error: unknown): unknown {
  if (!(error instanceof EngineError)) return error;
  const summary = {
    summary: 'The remote run could not be followed to its end',
    detail: `See ${runs.runUrl(service, id)}`,
  };
  return new EngineError('apply', [summary, ...error.diagnostics], false);
}
