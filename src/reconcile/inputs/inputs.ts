import type { Backend, JobInputs } from '../../model/job.ts';
import type { ModuleFacts } from '../../model/module.ts';
import { idOf, type Terraform } from '../../model/objects.ts';
import { Failure, type Reason } from '../../model/problem.ts';
import { fromPrivateBlob } from '../../model/records/blobs.ts';
import { type Ledger, pendingRun } from '../../model/records/ledger.ts';
import type { Import } from '../../model/records/recovery.ts';
import type { InputObject, InputSpec } from '../../model/roles.ts';
import { isCredential, referencesOf, workspaceOf } from '../../model/spec.ts';
import type { InputsFact } from '../../plan/facts.ts';
import { fingerprint, sourcePart } from '../../plan/fingerprint.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { messageOf } from '../../support/errors.ts';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson, toJson } from '../../support/json.ts';
import { givenBy } from '../files/given.ts';
import { renderMain, sourcePath, watchedPath } from '../files/module-extras.ts';
import type { ModuleFileFinder, ModuleFiles } from '../files/module-files.ts';
import type { Home } from '../ports.ts';
import { createDataReader } from './data-reader.ts';
import { resolveEngineFiles } from './engine-files.ts';
import { replacedFiles } from './placed-names.ts';
import { resolveValues, textsOf, variableValues } from './variables.ts';
import { wantedEngine, wasMigrated } from './version-file.ts';

export interface Inputs {
  fact: InputsFact;
  refreshing?: boolean;
  /** Present when the fact is `ready`. */
  ready?: { job: JobInputs; module?: ModuleFacts; widen?: ModuleFiles['widen'] };
}

export interface Reader {
  home: Home;
  finder: ModuleFileFinder;
  /** Told of each object before it is read, so that a change to it leads to another look. */
  onRead(id: string): void;
}

/** Gives a step's errors their reason in status. */
async function under<T>(reason: Reason, step: Promise<T>): Promise<T> {
  try {
    return await step;
  } catch (error) {
    throw error instanceof Failure ? error : new Failure(reason, messageOf(error));
  }
}

/** With the ledger, the imports that commands have asked for are among them. */
export async function resolveInputs(
  reader: Reader,
  object: Terraform,
  tokens: string[],
  ledger?: Ledger,
): Promise<Inputs> {
  const { home, onRead } = reader;
  const { namespace } = object;
  let refreshing: boolean | undefined;
  try {
    const foreign = referencesOf(object).find((ref) => ref.namespace !== namespace && ref.kind !== 'Terraform');
    if (foreign && !home.objects.mayCrossNamespaces(object)) throw accessDenied(idOf(foreign.kind, foreign));
    const source = await under('ArtifactFailed', home.sources.resolve(object, tokens, onRead));
    refreshing = source.refreshing;
    if (source.state === 'fetching') return { fact: source };
    if (source.state === 'failed') throw new Failure('ArtifactFailed', source.message);

    return { refreshing, ...(await under('ArtifactFailed', gather(reader, object, source, ledger))) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { fact: { state: 'failed', reason: error.reason, message: error.message }, refreshing };
  }
}

async function gather(
  { home, finder }: Reader,
  object: InputObject,
  source: { snapshot: Snapshot; path: string; base?: string },
  ledger: Ledger | undefined,
): Promise<Inputs> {
  const { spec } = object;
  const { snapshot, base = '' } = source;
  const data = createDataReader(object.namespace, home.objects.data);
  const values = await under('VarsGenerationFailed', resolveValues(object, data));
  const { files: mapped, ...settings } = await under('VarsGenerationFailed', resolveEngineFiles(spec, data));
  const dir = sourcePath('path', '', source.path);
  const mainTf = renderMain(snapshot.view, dir, variableValues(values, {}));
  const varFiles = (spec.tfVarsFiles ?? []).map((path) => sourcePath('tfVarsFiles', base, path));
  const watched = (spec.watchPaths ?? []).map((path) => watchedPath(base, path));
  const migrated = wasMigrated(ledger ?? (await home.records.load(object)).ledger);
  const { wanted, warnings: aboutEngine } = await wantedEngine(spec, snapshot.view, dir, migrated);

  const find = (passed: string[]) => {
    const given = givenBy(spec, { variables: variableValues(values, {}), env: values.env, varFiles, mapped, passed });
    return finder.find(snapshot, source.path, { texts: textsOf(values), mainTf, varFiles, watched, given });
  };
  const [found, setting] = await Promise.all([
    find([]),
    under('TFExecNewFailed', home.runners.setting(object, wanted)),
  ]);
  // An approver's shell lacks the variables that were passed to the waiting plan, so its run names them.
  const unseen = [...Object.keys(setting.env), ...((ledger && pendingRun(ledger)?.stamp.passed) ?? [])];
  const { module, tree, files, warnings, widen } = unseen.length ? await find(unseen) : found;
  const variables = variableValues(values, module.variables);
  const backend = backendOf(object, module, home);
  // One command line serves many objects, and not all of them have a backend.
  const given = Object.entries(backend.kind === 'local' ? {} : (setting.backendSettings ?? {}));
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
    env: { ...setting.env, ...values.env },
    backend,
    workspace: spec.workspace || values.env.TF_WORKSPACE || workspaceOf(spec),
    destroy: Boolean(spec.destroy),
    targets: spec.targets?.length ? spec.targets : undefined,
    varFiles: varFiles.length ? varFiles : undefined,
    mainTf,
    files: mapped,
  };
  const noticed = [
    ...(warnings ?? []),
    ...aboutEngine,
    ...(setting.warnings ?? []),
    ...(given.length ? [] : unusedSettings(setting.backendSettings)),
    ...replacedFiles(snapshot.view, inputs, values.variables.size > 0),
  ];
  const job: JobInputs = {
    ...inputs,
    tree,
    reach: module.roams || module.footprint.unproved ? undefined : module.footprint,
    initKey: module.initKey,
    wanted,
    warnings: noticed.length ? noticed : undefined,
    omissions: snapshot.omissions?.message,
    defaultExclusions: snapshot.omissions?.byDefault,
    variables: toJson(variables, 2),
    secrets: [...data.secrets],
  };
  const passed = Object.keys(setting.env).filter((name) => name.startsWith('TF_VAR_'));
  const stamp = {
    // It is made from the job itself, so that nothing reaches the engine without being offered to the fingerprint.
    ...fingerprint(home.planKey, {
      ...job,
      // TF_WORKSPACE counts as an environment variable.
      workspace: workspaceOf(spec),
      backendSettings: withoutPassedCredentials(job.backendSettings, given),
      files,
      variables,
      mapped,
    }),
    revision: snapshot.pinned?.revision ?? `local@sha256:${keyedHash(home.planKey, files)}`,
    tree,
    destroy: job.destroy,
    absent: [...data.absent].sort(),
    passed: passed.length ? passed : undefined,
  };
  return { fact: { state: 'ready', stamp }, ready: { job, module, widen } };
}

/** The inputs for destroying a deleted object. Its source and variables often go in the same sweep as it does. */
export async function destroyInputs(reader: Reader, object: Terraform, { inForce }: Ledger): Promise<Inputs> {
  const { home } = reader;
  const stored = inForce && (await home.records.readBlob(object, inForce.inputs));
  if (!stored)
    return resolveInputs(reader, { ...object, spec: { ...object.spec, destroy: true, targets: undefined } }, []);
  const last = fromPrivateBlob<JobInputs>(stored);
  const { engine } = await home.runners.setting(object, last.wanted ?? {});
  // Deleting the object means all of its resources, not only those it last targeted.
  const job: JobInputs = { ...last, destroy: true, targets: undefined, imports: undefined, engine };
  const { stamp } = inForce;
  const destroying = {
    fingerprint: keyedHash(
      home.planKey,
      'deletion',
      stamp.parts[sourcePart] ?? '',
      canonicalJson({ ...job, tree: '' }),
    ),
    parts: { ...stamp.parts, destroy: 'deletion' },
  };
  return { fact: { state: 'ready', stamp: { ...stamp, ...destroying, destroy: true } }, ready: { job } };
}

export const accessDenied = (id: string) =>
  new Failure('AccessDenied', `${id} is in another namespace. Such references need --allow-cross-namespace-refs.`);

function unusedSettings(settings: Record<string, string> = {}): string[] {
  const names = Object.keys(settings).join(', ');
  const cure = 'State stays in the data folder. To use them, give the module a backend block.';
  return names ? [`--backend-config sets ${names}, but this module has no backend. ${cure}`] : [];
}

/** Like passed variables, credentials on a command line change from one CI job to the next, and are not inputs. */
function withoutPassedCredentials(settings: Record<string, string> = {}, given: [string, string][]) {
  const passed = given.flatMap(([name]) => (isCredential(name) ? name : []));
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !passed.includes(name)));
}

function importsOf({ imports = [], destroy }: InputSpec, asked: Import[]): Import[] | undefined {
  const all = [...imports.map(({ to, address, id }) => ({ to: to ?? address ?? '', id })), ...asked];
  return all.length && !destroy ? [...new Map(all.map((entry) => [entry.to, entry])).values()] : undefined;
}

function backendOf(object: InputObject, module: ModuleFacts, { runners }: Home): Backend {
  const { backendConfig: config, cloud } = object.spec;
  if (cloud) return { kind: 'cloud', ...cloud };
  if (!config || config.disable) return runners.defaultBackend(object, module);
  if (config.customConfiguration) return { kind: 'custom', hcl: config.customConfiguration };
  return {
    kind: 'kubernetes',
    secretSuffix: config.secretSuffix || object.name,
    inCluster: Boolean(config.inClusterConfig),
    configPath: config.configPath,
    labels: config.labels ?? {},
  };
}
