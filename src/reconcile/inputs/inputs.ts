import { isDeepStrictEqual } from 'node:util';
import { isCredential } from '../../model/credentials.ts';
import { imposedHooksOf } from '../../model/guardrails.ts';
import type { ModuleFacts } from '../../model/inputs/module.ts';
import type { JobInputs } from '../../model/job.ts';
import { idOf, type Terraform } from '../../model/objects.ts';
import { Failure, type Reason } from '../../model/problem.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import type { Import } from '../../model/records/recovery.ts';
import type { InputObject, InputSpec } from '../../model/roles.ts';
import { referencesOf, workspaceOf } from '../../model/spec.ts';
import type { Given } from '../../module/evaluation/given.ts';
import { sensitiveOutputsAt } from '../../module/sensitive-outputs.ts';
import type { InputsFact } from '../../plan/facts.ts';
import { fingerprint } from '../../plan/fingerprint.ts';
import { sameSyntaxError } from '../../plan/inputs/syntax-error.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { messageOf } from '../../support/errors.ts';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson, toJson } from '../../support/json.ts';
import { givenBy } from '../files/given.ts';
import { renderMain, sourcePath, watchedPath } from '../files/module-extras.ts';
import type { ModuleFiles } from '../files/module-files.ts';
import { backendOf, withoutOwnState } from './backend.ts';
import { createDataReader } from './data-reader.ts';
import { hasEncrypted, resolveDecryption } from './decryption.ts';
import { resolveEngineFiles } from './engine-files.ts';
import { type OwnPhases, phaseWarnings, resolveOwnPhases } from './environment.ts';
import { replacedFiles } from './placed-names.ts';
import type { Reader } from './reader.ts';
import { resolveRemoteStates } from './remote-state.ts';
import { resolveUnit } from './terragrunt.ts';
import { resolveValues, textsOf, variableValues } from './variables.ts';
import { wantedEngine, wasMigrated } from './version-file.ts';

export interface Inputs {
  fact: InputsFact;
  refreshing?: boolean;
  /** As in `ModuleFacts`. They are known even if other inputs are missing. */
  sensitiveOutputs?: string[];
  /** Present when the fact is `ready`. */
  ready?: {
    job: JobInputs;
    module?: ModuleFacts;
    widen?: ModuleFiles['widen'];
    isPartial?: boolean;
    phases?: OwnPhases;
    /** The root of a local source. */
    origin?: string;
  };
}

/** Gives a step's errors their reason in status. */
async function under<T>(reason: Reason, step: Promise<T>): Promise<T> {
  try {
    return await step;
  } catch (error) {
    throw error instanceof Failure ? error : new Failure(reason, messageOf(error));
  }
}

/** Given a `ledger`, the inputs include the imports that `nigari import` has asked for. */
export async function resolveInputs(
  reader: Reader,
  object: Terraform,
  tokens: string[],
  ledger?: Ledger,
): Promise<Inputs> {
  const { home, onRead } = reader;
  const { namespace } = object;
  let refreshing: boolean | undefined;
  let code: { snapshot: Snapshot; path: string } | undefined;
  try {
    const foreign = referencesOf(object).find((ref) => ref.namespace !== namespace && ref.kind !== 'Terraform');
    if (foreign && !home.objects.mayCrossNamespaces(object)) throw accessDenied(idOf(foreign.kind, foreign));
    const source = await under('ArtifactFailed', home.sources.resolve(object, tokens, onRead));
    refreshing = source.refreshing;
    if (source.state === 'fetching') return { fact: source };
    if (source.state === 'failed') throw new Failure('ArtifactFailed', source.message);

    code = source;
    return { refreshing, ...(await under('ArtifactFailed', gather(reader, object, source, ledger))) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const sensitiveOutputs = code && (ledger?.outputs || ledger?.stateOutputs) ? await marksIn(code) : undefined;
    const { reason, message } = error;
    return {
      fact: { state: 'failed', reason, message, revision: code?.snapshot.pinned?.revision },
      refreshing,
      sensitiveOutputs,
    };
  }
}

/** An error is dropped: code that cannot be read is reported when the inputs are gathered. */
async function marksIn({ snapshot, path }: { snapshot: Snapshot; path: string }): Promise<string[] | undefined> {
  try {
    return await sensitiveOutputsAt(snapshot.view, sourcePath('path', '', path));
  } catch {
    return undefined;
  }
}

async function gather(
  reader: Reader,
  object: InputObject,
  source: { snapshot: Snapshot; path: string; base?: string },
  ledger: Ledger | undefined,
): Promise<Inputs> {
  const { home, finder } = reader;
  const { spec } = object;
  const { base = '' } = source;
  const data = createDataReader(object.namespace, home.objects.data);
  const values = await under('VarsGenerationFailed', resolveValues(object, data));
  const { files: mapped, ...settings } = await under('VarsGenerationFailed', resolveEngineFiles(spec, data));
  const dir = sourcePath('path', '', source.path);
  const unit = await resolveUnit(reader, object, source.snapshot, dir);
  const snapshot = withoutOwnState(source.snapshot, spec, dir, Boolean(unit));
  const untyped = variableValues(values, {});
  const mainTf = renderMain(snapshot.view, dir, untyped);
  const varFiles = (spec.tfVarsFiles ?? []).map((path) => sourcePath('tfVarsFiles', base, path));
  const watched = (spec.watchPaths ?? []).map((path) => watchedPath(base, path));
  const recorded = ledger ?? (await home.records.load(object)).ledger;
  const migrated = wasMigrated(recorded);
  const { wanted, warnings: aboutEngine } = await wantedEngine(
    { ...spec, engine: spec.engine ?? unit?.engine },
    snapshot.view,
    dir,
    migrated,
  );

  const decryption = await under('VarsGenerationFailed', resolveDecryption(spec, data));
  const encrypted = hasEncrypted(snapshot.view, varFiles, spec) || undefined;
  const imposedHooks = imposedHooksOf(object);
  const hooks = [...(imposedHooks ?? []), ...(spec.hooks ?? [])];
  const find = (given: Given) =>
    finder.find(snapshot, source.path, {
      texts: textsOf(values),
      mainTf,
      varFiles,
      watched,
      given: { ...given, hasEncrypted: encrypted },
      isUnit: Boolean(unit),
      hooks,
    });
  // Most objects get no more variables than these, so the search need not wait for the engine to be found.
  const bySpec = givenBy(spec, { variables: untyped, env: values.env, varFiles, mapped, unknown: [] });
  const [found, setting] = await Promise.all([
    find(bySpec),
    under('TFExecNewFailed', home.runners.setting(object, wanted)),
  ]);
  const env = { ...setting.env, ...values.env };
  const phases = await resolveOwnPhases(object, env, home.objects.data);
  const unknown = [
    ...(setting.unknownEnv ?? []).filter((name) => !(name in env)),
    ...Object.keys({ ...phases.plan?.env, ...phases.apply?.env }),
  ];
  const byAll = givenBy(spec, { variables: untyped, env, varFiles, mapped, unknown });
  const { module, tree, files, ownFiles, isPartial, warnings, widen } = isDeepStrictEqual(byAll, bySpec)
    ? found
    : await find(byAll);
  const variables = variableValues(values, module.variables);
  const remote = await resolveRemoteStates(reader, object, module);
  const backend = backendOf(object, module, snapshot, Boolean(unit), home);
  // One command line serves many objects, and not all of them have a backend.
  const given = Object.entries(
    backend.kind === 'local' || backend.kind === 'local-file' ? {} : (setting.backendSettings ?? {}),
  );
  for (const [name, value] of given)
    if (isCredential(name) || /:\/\/[^/]*@|password=/.test(value)) data.secrets.add(value);
  const inputs = {
    ...settings,
    backendSettings: given.length
      ? { ...settings.backendSettings, ...Object.fromEntries(given) }
      : settings.backendSettings,
    imports: importsOf(spec, ledger?.imports ?? []),
    dir: module.dir,
    engine: setting.engine,
    env,
    backend,
    workspace: spec.workspace || values.env.TF_WORKSPACE || workspaceOf(spec),
    destroy: Boolean(spec.destroy),
    targets: spec.targets?.length ? spec.targets : undefined,
    varFiles: varFiles.length ? varFiles : undefined,
    mainTf,
    decryption,
    hooks: spec.hooks?.length ? spec.hooks : undefined,
    imposedHooks,
    terragrunt: unit?.inputs,
    files: mapped,
    ephemeral: module.ephemeral,
    rotating: spec.rotating?.length ? spec.rotating : undefined,
  };
  const noticed = [
    ...(warnings ?? []),
    ...aboutEngine,
    ...phaseWarnings(phases, module.ephemeral),
    ...(setting.warnings ?? []),
    ...(given.length ? [] : unusedSettings(setting.backendSettings)),
    ...replacedFiles(snapshot.view, inputs, values.variables.size > 0),
  ];
  const job: JobInputs = {
    ...inputs,
    tree,
    reach: module.roams || module.footprint.unproved ? undefined : (module.needs ?? module.footprint),
    initKey: module.initKey,
    wanted,
    warnings: noticed.length ? noticed : undefined,
    omissions: snapshot.omissions?.message,
    defaultExclusions: snapshot.omissions?.byDefault,
    variables: toJson(variables, 2),
    secrets: [...data.secrets, ...(unit?.secrets ?? []), ...remote.secrets],
  };
  const passed = Object.keys(setting.env).filter((name) => name.startsWith('TF_VAR_'));
  const known = [ledger?.run, ledger?.baseline].flatMap((holder) => holder?.stamp ?? []);
  // The fingerprint starts from the job itself, so that nothing reaches the engine without being offered to it.
  const counted = {
    ...job,
    // TF_WORKSPACE counts as an environment variable.
    workspace: workspaceOf(spec),
    files,
    variables,
    mapped,
    remoteStates: remote.outputs,
    accounts: { plan: spec.phases?.plan?.serviceAccountName, apply: spec.phases?.apply?.serviceAccountName },
    phases: { plan: phases.plan?.env ?? {}, apply: phases.apply?.env ?? {} },
  };
  const { credentials, ...hashes } = fingerprint(home.planKey, counted, known);
  const stamp = {
    ...hashes,
    revision: snapshot.pinned?.revision ?? `local@sha256:${keyedHash(home.planKey, files)}`,
    includedRevisions: snapshot.pinned?.includedRevisions,
    tree,
    destroy: job.destroy,
    absent: [...data.absent].sort(),
    passed: passed.length ? passed : undefined,
    wholeSource: module.footprint.unproved,
    ownFiles: ownFiles && keyedHash(home.planKey, 'own files', ownFiles).slice(0, 16),
    onMocks: unit?.onMocks,
  };
  const failed = sameSyntaxError(recorded, stamp, module.unparsable);
  const kept = failed && {
    fingerprint: failed.fingerprint,
    parts: failed.parts,
    revision: snapshot.pinned?.revision ?? failed.revision,
  };
  // A new decryption key is no input, but may be what mends a failure.
  const withKeys = decryption
    ? keyedHash(home.planKey, credentials, canonicalJson(decryption)).slice(0, 16)
    : credentials;
  return {
    fact: { state: 'ready', stamp: { ...stamp, ...kept }, credentials: withKeys },
    sensitiveOutputs: module.sensitiveOutputs,
    ready: { job, module, widen, isPartial, phases, origin: snapshot.origin },
  };
}

export const accessDenied = (id: string) =>
  new Failure('AccessDenied', `${id} is in another namespace. Such references need --allow-cross-namespace-refs.`);

function unusedSettings(settings: Record<string, string> = {}): string[] {
  const names = Object.keys(settings).join(', ');
  const cure = 'State stays in the data folder. To use them, give the module a backend block.';
  return names ? [`--backend-config sets ${names}, but this module has no backend. ${cure}`] : [];
}

function importsOf({ imports = [], destroy }: InputSpec, asked: Import[]): Import[] | undefined {
  const all = [...imports.map(({ to, address, id }) => ({ to: to ?? address ?? '', id })), ...asked];
  return all.length && !destroy ? [...new Map(all.map((entry) => [entry.to, entry])).values()] : undefined;
}
