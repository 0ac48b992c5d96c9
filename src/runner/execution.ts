// Makes a plan, and applies one, in a folder that is ready.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import gte from 'semver/functions/gte.js';
import { type ApplyWatch, apply } from '../engine/cli/apply.ts';
import { plan, pullState, showPlan } from '../engine/cli/commands.ts';
import { variableArgsIn } from '../engine/cli/variable-args.ts';
import { connect, type Service, ServiceError } from '../engine/cloud/api.ts';
import { type CloudConfig, cloudConfig } from '../engine/cloud/config.ts';
import { EngineError } from '../engine/formats/diagnostics.ts';
import { readState, type State, stateInPlan } from '../engine/formats/state.ts';
import type { JobInputs } from '../model/job.ts';
import type { RemoteRun, SavedPlan } from '../model/records/plan.ts';
import { isPastLockFile } from './changes/provider-lock.ts';
import { addSecrets, type Context, timed } from './context.ts';
import { codeMatches } from './module-code.ts';
import { applyRemotely } from './remote-apply.ts';
import { makeRemotePlan } from './remote-plan.ts';
import { checkState, stalePlan, workspaceLocked } from './remote-state.ts';

export interface MadePlan {
  changes: boolean;
  text: string;
  /** By the file system's clock, which tells the files that the plan wrote. */
  startedAt: number;
  file: Buffer;
  /** What it was made against. */
  state: State;
  json(): Promise<string>;
  remote?: RemoteRun;
}

/** A workspace of Terraform Cloud or Enterprise. */
interface Cloud {
  config: CloudConfig;
  /** Only if plans and applies run there. */
  remote?: Service;
  service?: Service;
  /** Why the service could not be asked. Local execution does without it. */
  unasked?: ServiceError;
}

async function cloudOf(context: Context): Promise<Cloud | undefined> {
  const { session, job } = context;
  const config = cloudConfig(session);
  if (!config) return undefined;
  if (config.token) addSecrets(context, [config.token]);
  try {
    const service = await connect(config, session.env, job.kind === 'apply' ? 'apply' : 'plan');
    return {
      config,
      service,
      remote: service.runsRemotely && !session.env.TF_FORCE_LOCAL_BACKEND ? service : undefined,
    };
  } catch (error) {
    if (error instanceof ServiceError) return { config, unasked: error };
    throw error;
  }
}

function explained(error: unknown, { config, service, unasked }: Cloud): unknown {
  if (!(error instanceof EngineError)) return error;
  if (error.lock && error.says(/already locked/)) return workspaceLocked(error.command, config, service);
  return unasked && error.says(/Custom parallelism|saved (local )?plan is (currently )?not supported/)
    ? unasked
    : error;
}

export async function makePlan(context: Context): Promise<MadePlan> {
  const cloud = await cloudOf(context);
  if (!cloud) return planHere(context);
  if (cloud.remote) return makeRemotePlan(context, cloud.remote);
  // With any parallelism but its default of 10, the engine refuses a remote run before it uploads anything.
  const { parallelism } = context.job.options;
  const guard = cloud.unasked && (parallelism || 10) === 10 ? { parallelism: 9 } : {};
  const made = await planHere(context, guard).catch((error: unknown) => Promise.reject(explained(error, cloud)));
  // Some engines leave the lineage and serial of these backends out of the plan file.
  return made.state.lineage ? made : { ...made, state: readState(await pullState(context.session)) };
}

const varFilePaths = ({ dir, varFiles = [] }: JobInputs) =>
  varFiles.map((path) => posix.relative(`/${dir}`, `/${path}`));

/**
 * A plan file has no ephemeral values, so the apply reads them again. The engine finds the folder's own variable files and
 * TF_VAR_* itself, and needs the plan's arguments once more. Engines without such variables refuse those.
 */
function repeatedVariables({ job: { inputs }, session: { cwd, env } }: Context): string[] {
  const args = [...variableArgsIn(env.TF_CLI_ARGS_plan), ...varFilePaths(inputs).map((path) => `-var-file=${path}`)];
  const since = inputs.engine.name === 'tofu' ? '1.11.0-0' : '1.10.0-0';
  return args.length && gte(inputs.engine.version, since) && codeMatches(cwd, /\bephemeral"?\s*[=:]/) ? args : [];
}

async function planHere(context: Context, tuning: { parallelism?: number } = {}): Promise<MadePlan> {
  const { session, planFile: file, job } = context;
  const { destroy, targets } = job.inputs;
  writeFileSync(file, '', { mode: 0o600 });
  const startedAt = statSync(file).ctimeMs;
  const options = {
    ...job.options,
    ...tuning,
    file,
    destroy,
    targets,
    varFiles: varFilePaths(job.inputs),
  };
  const made = await timed(context, 'plan', () => plan(session, options, context.log));
  const bytes = readFileSync(file);
  const state = stateInPlan(bytes) ?? readState(await pullState(session));
  return { ...made, startedAt, file: bytes, state, json: () => showPlan(session, file) };
}

/** The plan's file is at `context.planFile`. */
export async function applyPlan(context: Context, saved: SavedPlan, watch: ApplyWatch): Promise<void> {
  const applyHere = () =>
    apply(
      context.session,
      { ...context.job.options, file: context.planFile, variableArgs: repeatedVariables(context) },
      watch,
    );
  if (await isPastLockFile(context)) throw stalePlan('Its providers are not those of the lock file.');
  const cloud = await cloudOf(context);
  if (saved.remote && cloud?.unasked) throw cloud.unasked;
  if (Boolean(saved.remote) !== Boolean(cloud?.remote)) throw stalePlan("The workspace's execution mode has changed.");
  if (!cloud) return applyHere();
  if (cloud.remote) return applyRemotely(context, cloud.remote, saved, watch);
  await checkState(context, saved);
  await applyHere().catch((error: unknown) => Promise.reject(explained(error, cloud)));
}
