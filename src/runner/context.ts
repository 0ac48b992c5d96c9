import { join } from 'node:path';
import { keepsStateLocally } from '../engine/cli/backend.ts';
import { engineEnv } from '../engine/cli/environment.ts';
import type { EngineSession } from '../engine/cli/process.ts';
import type { State } from '../engine/formats/state.ts';
import { type Masks, masksFor, type Redact, redactAddress } from '../masking/masks.ts';
import { type Job, type JobInputs, type PhaseTime, type Settled, timelineLimit } from '../model/job.ts';
import { toPrivateBlob } from '../model/records/blobs.ts';
import type { Versions } from '../model/records/plan.ts';
import type { StateReport } from '../model/records/recovery.ts';
import type { Timings } from '../model/records/run.ts';
import { isRecord, leavesOf, parseJson } from '../support/json.ts';
import { codeNames } from './code-names.ts';
import type { RunnerHost } from './host.ts';
import { watchLocks } from './recovery/lock-watch.ts';
import { type Workdir, workdirOf } from './workspace/workdir.ts';

/** One job's working surroundings. */
export interface Context<J extends Job = Job> {
  job: J;
  host: RunnerHost;
  session: EngineSession;
  workdir: Workdir;
  planFile: string;
  /** Grows as the job learns of more secrets. */
  secrets: string[];
  masks: Masks;
  /** Masks a log line or a message. */
  redact: Redact;
  log(line: string): void;
  timings: Timings;
  phases: PhaseTime[];
  /** Whether infrastructure may have been changed. */
  began: boolean;
  versions?: Versions;
  unlocked?: string;
  findings: StateReport;
  /** What is wrong with the state that the plan found. */
  strayed?: string;
  warnings: Set<string>;
  /** Why the plan needs a person's approval even under `auto`. */
  holds: Set<string>;
  lockWatch: ReturnType<typeof watchLocks>;
}

const placeOf = ({ dir, env }: JobInputs, host: RunnerHost) => ({
  cwd: join(host.workDir, dir),
  env: host.isPod ? engineEnv(env, host.env) : engineEnv(host.env, env),
});

export function createContext(job: Job, host: RunnerHost, signal: AbortSignal): Context {
  const { engine, backend } = job.inputs;
  const findings: StateReport = {};
  const lockWatch = watchLocks((window) => {
    findings.leftLock = window;
    // A dead pod's lock is known by the pod's name, and a file's lock goes with its process.
    if (!host.isPod && !keepsStateLocally(backend)) host.note(findings).catch(() => {});
  });
  const context: Context = {
    job,
    host,
    findings,
    lockWatch,
    session: {
      ...placeOf(job.inputs, host),
      binary: engine.path ?? engine.name,
      scratchDir: host.privateDir,
      signal,
      onStart: host.onEngineStart,
      watch: lockWatch.watch,
    },
    workdir: workdirOf(host),
    planFile: join(host.privateDir, 'tfplan'),
    secrets: [],
    masks: masksFor([]),
    redact: (text) => text,
    log: (line) => host.log(context.redact(line)),
    timings: {},
    phases: [],
    warnings: new Set(),
    holds: new Set(),
    began: false,
  };
  addSecrets(context, job.inputs.secrets);
  return context;
}

/** The same job, in a folder that is to be set up from other inputs. */
export function withInputs(context: Context, inputs: JobInputs): Context {
  addSecrets(context, inputs.secrets);
  const { job, session, host } = context;
  return { ...context, job: { ...job, inputs }, session: { ...session, ...placeOf(inputs, host) } };
}

export const isPreview = ({ job }: Context): boolean => job.kind === 'plan' && Boolean(job.preview);

export function addSecrets(context: Context, secrets: string[]): void {
  const { job, host, phases } = context;
  context.secrets = [...new Set([...context.secrets, ...secrets])];
  let code: { phase: number; names: Set<string> } | undefined;
  context.masks = masksFor([...context.secrets, ...host.secrets], (name) => {
    // It is read only when a secret may be a name, and again after each phase, since `init` adds modules.
    if (code?.phase !== phases.length) code = { phase: phases.length, names: codeNames(job, host.workDir) };
    return code.names.has(name);
  });
  context.redact = context.masks.text;
}

export async function timed<T>({ timings, phases }: Context, name: string, work: () => Promise<T>): Promise<T> {
  const [startedAt, start] = [Date.now(), performance.now()];
  let failed: true | undefined;
  try {
    return await work();
  } catch (error) {
    failed = true;
    throw error;
  } finally {
    timings[name] = (timings[name] ?? 0) + Math.round(performance.now() - start);
    if (phases.length < timelineLimit) phases.push({ name, startedAt, finishedAt: Date.now(), failed });
  }
}

/** The inventory is part of status, which has to fit in one Kubernetes object. */
const inventoryLimit = 2000;

export const addressList = ({ ids }: State, redact: Redact): Buffer =>
  Buffer.from(JSON.stringify([...ids.keys()].map((address) => redactAddress(address, redact))));

function holdsSecret(value: unknown, masks: Masks): boolean {
  if (Array.isArray(value)) return value.some((item) => holdsSecret(item, masks));
  if (isRecord(value))
    return Object.entries(value).some(([key, item]) => masks.key(key) !== key || holdsSecret(item, masks));
  return leavesOf(value).some((text) => masks.find(text).length > 0);
}

/** Stores the outputs. One that holds a secret is sensitive, whatever the module says. */
export async function saveOutputs({ job, host, redact, masks }: Context, state: State): Promise<Settled> {
  const outputs = Object.entries(state.outputs).map(([name, output]) => {
    return [name, { ...output, sensitive: output.sensitive || holdsSecret(parseJson(output.value), masks) }];
  });
  const inventory = job.options.inventory
    ? state
        .inventory()
        .slice(0, inventoryLimit)
        .map((entry) => ({ ...entry, id: masks.value(entry.id).slice(0, 200) }))
    : undefined;
  const [blob, resources] = await Promise.all([
    host.blobs.put('outputs', toPrivateBlob(job.salt, Object.fromEntries(outputs))),
    host.blobs.put('addresses', addressList(state, redact)),
  ]);
  return { lineage: state.lineage, outputs: { blob, names: Object.keys(state.outputs).sort() }, inventory, resources };
}
