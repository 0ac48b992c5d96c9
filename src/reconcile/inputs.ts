import { Failure, messageOf } from '../model/errors.ts';
import { keyedHash } from '../model/hash.ts';
import type { Backend, JobInputs } from '../model/job.ts';
import { canonicalJson, toJson } from '../model/json.ts';
import type { ModuleFacts } from '../model/module.ts';
import { idOf, type Terraform } from '../model/objects.ts';
import { fromPrivateBlob } from '../model/private-json.ts';
import type { Ledger } from '../model/records.ts';
import { sourceOf, workspaceOf } from '../model/spec.ts';
import type { Reason } from '../model/status.ts';
import type { InputsFact } from '../plan/facts.ts';
import { fingerprint, sourcePart } from '../plan/fingerprint.ts';
import type { ModuleFileFinder } from './module-files.ts';
import type { Home } from './ports.ts';
import { resolveValues, textsOf, variableValues } from './variables.ts';

export interface Inputs {
  fact: InputsFact;
  refreshing?: boolean;
  /** Present when the fact is `ready`. */
  ready?: { job: JobInputs; module?: ModuleFacts };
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

export async function resolveInputs(
  { home, finder, onRead }: Reader,
  object: Terraform,
  tokens: string[],
): Promise<Inputs> {
  const { spec, namespace } = object;
  let refreshing: boolean | undefined;
  try {
    const ref = sourceOf(object);
    if (ref && ref.namespace !== namespace && !home.objects.mayCrossNamespaces(object))
      throw accessDenied(idOf(ref.kind, ref));
    const source = await under('ArtifactFailed', home.sources.resolve(object, tokens, onRead));
    refreshing = source.refreshing;
    if (source.state === 'fetching') return { fact: source };
    if (source.state === 'failed') throw new Failure('ArtifactFailed', source.message);

    const values = await resolveValues(object, (kind, name) => home.objects.data(kind, { namespace, name }));
    const [{ module, tree, files }, setting] = await Promise.all([
      under('ArtifactFailed', finder.find(source.snapshot, source.path, textsOf(values))),
      under('TFExecNewFailed', home.runners.setting(object)),
    ]);
    const variables = variableValues(values, module.variables);
    const shared = {
      dir: module.dir,
      engine: setting.engine,
      env: { ...setting.env, ...values.env },
      backend: backendOf(object, module, home),
      workspace: workspaceOf(spec),
      destroy: Boolean(spec.destroy),
    };
    const stamp = {
      ...fingerprint(home.planKey, { ...shared, files, variables }),
      revision: source.snapshot.pinned?.revision ?? `local@sha256:${keyedHash(home.planKey, files)}`,
      tree,
      destroy: shared.destroy,
      absent: values.absent,
    };
    const job = { ...shared, tree, initKey: module.initKey, variables: toJson(variables, 2), secrets: values.secrets };
    return { fact: { state: 'ready', stamp }, refreshing, ready: { job, module } };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { fact: { state: 'failed', reason: error.reason, message: error.message }, refreshing };
  }
}

/** The inputs for destroying a deleted object. Its source and variables often go in the same sweep as it does. */
export async function destroyInputs(reader: Reader, object: Terraform, { inForce }: Ledger): Promise<Inputs> {
  const { home } = reader;
  const stored = inForce && (await home.records.readBlob(object, inForce.inputs));
  if (!stored) return resolveInputs(reader, { ...object, spec: { ...object.spec, destroy: true } }, []);
  const { engine } = await home.runners.setting(object);
  const job: JobInputs = { ...fromPrivateBlob<JobInputs>(stored), destroy: true, engine };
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

function backendOf(object: Terraform, module: ModuleFacts, { runners }: Home): Backend {
  const config = object.spec.backendConfig;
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
