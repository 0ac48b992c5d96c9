import type { JobInputs } from '../model/job.ts';
import type { Ledger } from '../model/records/ledger.ts';
import type { Cause, Stamp, Versions } from '../model/records/plan.ts';
import { keyedHash } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';
import { anyValue, withoutCredentials } from './inputs/rotation.ts';

export const sourcePart = 'source files';

/** Whether the part stands for the outputs of another object as a whole, and not for a variable that they fill. */
export const isOutputsPart = (name: string): boolean => /^(outputs of|remote state) /.test(name);

/** The variable that a part stands for, whether it is given directly or through the environment. */
export const variableOfPart = (name: string): string | undefined =>
  /^(?:variable |environment variable TF_VAR_)(.*)/s.exec(name)?.[1];

/** The parts that a runner of an earlier release would ignore without a word. */
export const newerParts = ['decryption', 'hooks', "operator's hooks", 'terragrunt'];

/** What a job is given besides its inputs. Each is derived from inputs that count, or is only for people to read. */
type NotCounted =
  | 'tree'
  | 'reach'
  | 'initKey'
  | 'wanted'
  | 'warnings'
  | 'refusal'
  | 'omissions'
  | 'defaultExclusions'
  | 'secrets'
  | 'decrypted'
  | 'planned'
  | 'onlyIfEmpty'
  // Those of all phases count together.
  | 'phaseEnv'
  | 'phaseSecrets'
  // It belongs to one plan, and goes into that plan's ID.
  | 'replace';

export interface Fingerprinted extends Omit<JobInputs, NotCounted | 'files' | 'variables'> {
  /** A digest of the source files that the module reads. */
  files: string;
  variables: Record<string, unknown>;
  mapped?: JobInputs['files'];
  /** The outputs that `terraform_remote_state` may read, by the name of the object that has them. */
  remoteStates?: Record<string, unknown>;
  /** The environments that `spec.phases` adds, by phase. */
  phases?: Record<string, Record<string, string>>;
  /** The service accounts that it names. */
  accounts?: Record<string, string | undefined>;
}

/** A value, under the name that people see when it has changed. The names are stored. */
type Part = [name: string, value: unknown];

const ifSet = (name: string, value: unknown): Part[] => (value === undefined ? [] : [[name, value]]);
const each = (prefix: string, values: Record<string, unknown> = {}): Part[] =>
  Object.entries(values).map(([name, value]) => [`${prefix} ${name}`, value]);

/** A new field of `JobInputs` does not compile until it has a row here or is listed in `NotCounted`. */
const partsOf: Record<keyof Fingerprinted, (inputs: Fingerprinted) => Part[]> = {
  files: ({ files }) => [[sourcePart, files]],
  dir: ({ dir }) => [['path', dir]],
  engine: ({ engine }) => [['engine', [engine.name, engine.version]]],
  backend: ({ backend }) => [['backend', backend]],
  workspace: ({ workspace }) => [['workspace', workspace]],
  destroy: ({ destroy }) => [['destroy', destroy]],
  targets: ({ targets }) => ifSet('targets', targets),
  varFiles: ({ varFiles }) => ifSet('tfVarsFiles', varFiles),
  mainTf: ({ mainTf }) => ifSet('main.tf.tpl', mainTf),
  cliConfig: ({ cliConfig }) => ifSet('CLI configuration', cliConfig),
  backendSettings: ({ backendSettings }) => each('backend setting', backendSettings),
  imports: ({ imports = [] }) => imports.map(({ to, id }) => [`import ${to}`, id]),
  mapped: ({ mapped = [] }) =>
    mapped.map(({ location, path, content }) => [`mapped file ${location}/${path}`, content]),
  variables: ({ variables }) => each('variable', variables),
  env: ({ env }) => each('environment variable', env),
  phases: ({ phases = {} }) =>
    Object.entries(phases).flatMap(([phase, env]) => each(`${phase} environment variable`, env)),
  accounts: ({ accounts = {} }) =>
    Object.entries(accounts).flatMap(([phase, name]) => ifSet(`${phase} service account`, name)),
  // The list itself counts. Otherwise an edit could add a variable, list it as a credential, and keep an approval.
  rotating: ({ rotating }) => ifSet('rotating', rotating?.toSorted()),
  // The keys are credentials.
  decryption: ({ decryption }) => ifSet('decryption', decryption && 'sops'),
  hooks: ({ hooks }) => ifSet('hooks', hooks),
  imposedHooks: ({ imposedHooks }) => ifSet("operator's hooks", imposedHooks),
  // All else about a unit follows from the source files.
  terragrunt: ({ terragrunt }) => [
    ...ifSet('terragrunt', terragrunt && true),
    ...(terragrunt?.recorded ?? []).map(({ dir, json }): Part => [`outputs of ${dir}`, json]),
  ],
  remoteStates: ({ remoteStates }) => each('remote state', remoteStates),
  // It follows from the source files, which count already.
  ephemeral: () => [],
};

const hashOf = (key: string, name: string, value: unknown) => keyedHash(key, name, canonicalJson(value));

const allParts = (inputs: Fingerprinted): Part[] => Object.values(partsOf).flatMap((read) => read(inputs));

/** Each part's hash without credentials, and with them. Most parts hold none, and are hashed once. */
function hashesOf(key: string, inputs: Fingerprinted): Record<'counted' | 'all', Record<string, string>> {
  const given = new Map(allParts(inputs));
  const all = Object.fromEntries([...given].map(([name, value]) => [name, hashOf(key, name, value)]));
  const counted = allParts(withoutCredentials(inputs)).map(([name, value]) => [
    name,
    (value === given.get(name) && all[name]) || hashOf(key, name, value),
  ]);
  return { counted: Object.fromEntries(counted), all };
}

const shortened = (hashes: Record<string, string>) =>
  Object.fromEntries(Object.entries(hashes).map(([name, hash]) => [name, hash.slice(0, 16)]));

export const differing = (a: Record<string, string>, b: Record<string, string>): string[] =>
  [...new Set([...Object.keys(a), ...Object.keys(b)])].filter((name) => a[name] !== b[name]).sort();

/**
 * Covers all that can change a plan, and nothing that differs between two machines with the same inputs. `credentials`
 * covers what is left out. Earlier releases counted credentials too: if one of the `known` stamps is theirs and differs
 * in nothing else, its fingerprint is kept, and with it the ID of a waiting plan.
 */
export function fingerprint(
  key: string,
  inputs: Fingerprinted,
  known: Stamp[] = [],
): Pick<Stamp, 'fingerprint' | 'parts' | 'rotating'> & { credentials: string } {
  const { counted, all } = hashesOf(key, inputs);
  const [parts, withCredentials] = [shortened(counted), shortened(all)];
  const rotating = differing(counted, all);
  const credentials = keyedHash(key, 'credentials', ...rotating.map((name) => all[name] ?? '')).slice(0, 16);

  const isWholly = (name: string) => !(name in counted) || counted[name] === hashOf(key, name, anyValue);
  const isEarlierForm = (stamp: Stamp) =>
    !stamp.rotating &&
    differing(stamp.parts, parts).every(
      (name) =>
        rotating.includes(name) &&
        name in stamp.parts &&
        (isWholly(name) || stamp.parts[name] === withCredentials[name]),
    );
  const earlier = rotating.length ? known.find(isEarlierForm) : undefined;
  if (earlier) return { fingerprint: earlier.fingerprint, parts: earlier.parts, credentials };
  return {
    fingerprint: keyedHash(key, canonicalJson(counted)),
    parts,
    rotating: rotating.length ? rotating : undefined,
    credentials,
  };
}

export function changedParts(before: Stamp, after: Stamp): string[] {
  const countedOnlyBefore = (name: string) =>
    !before.rotating && name in before.parts && after.rotating?.includes(name);
  return differing(before.parts, after.parts).filter((name) => !countedOnlyBefore(name));
}

/** The inputs that a new plan is compared with: those in force or, before the first apply, those last planned. */
export const referenceStamp = ({ baseline, run }: Ledger): Stamp | undefined => baseline?.stamp ?? run?.stamp;

/** What it means if a plan with these inputs has changes. */
export function causeOf(ledger: Ledger, stamp: Stamp): Cause {
  const before = referenceStamp(ledger);
  if (before && before.fingerprint !== stamp.fingerprint) {
    const changed = changedParts(before, stamp);
    return { kind: 'inputs', changed: changed.length ? changed : differing(before.parts, stamp.parts) };
  }
  if (ledger.disturbed) return { kind: 'retry', changed: [] };
  if (ledger.incomplete) return { kind: 'rest', changed: [] };
  return { kind: ledger.baseline ? 'drift' : 'first', changed: [] };
}

export const movedVersions = (before: Versions | undefined, after: Versions | undefined): string[] =>
  Object.entries(after ?? {})
    .flatMap(([name, version]) => ((before?.[name] ?? version) === version ? [] : name))
    .sort();

/** A provider or module that has moved is a changed input, although only the runner can see it. */
export function withMovedVersions(cause: Cause, before: Versions | undefined, after: Versions | undefined): Cause {
  const moved = movedVersions(before, after);
  if (!moved.length) return cause;
  return { kind: cause.kind === 'partial' ? 'partial' : 'inputs', changed: [...cause.changed, ...moved] };
}
