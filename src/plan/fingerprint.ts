import type { JobInputs } from '../model/job.ts';
import type { Ledger } from '../model/records/ledger.ts';
import type { Cause, Stamp, Versions } from '../model/records/plan.ts';
import { keyedHash } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';

export const sourcePart = 'source files';

/** What a job is given besides its inputs. Each is derived from inputs that count, or is only for people to read. */
type NotCounted =
  'tree' | 'reach' | 'initKey' | 'wanted' | 'warnings' | 'refusal' | 'omissions' | 'defaultExclusions' | 'secrets';

export interface Fingerprinted extends Omit<JobInputs, NotCounted | 'files' | 'variables'> {
  /** A digest of the source files that the module reads. */
  files: string;
  variables: Record<string, unknown>;
  mapped?: JobInputs['files'];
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
};

/** Covers all that can change a plan, and nothing that differs between two machines with the same inputs. */
export function fingerprint(key: string, inputs: Fingerprinted): Pick<Stamp, 'fingerprint' | 'parts'> {
  const parts = Object.values(partsOf).flatMap((read) => read(inputs));
  const hashes = parts.map(([name, value]) => [name, keyedHash(key, name, canonicalJson(value))] as const);
  return {
    fingerprint: keyedHash(key, canonicalJson(Object.fromEntries(hashes))),
    parts: Object.fromEntries(hashes.map(([name, hash]) => [name, hash.slice(0, 16)])),
  };
}

export function changedParts(before: Stamp, after: Stamp): string[] {
  const names = new Set([...Object.keys(before.parts), ...Object.keys(after.parts)]);
  return [...names].filter((name) => before.parts[name] !== after.parts[name]).sort();
}

/** The inputs that a new plan is compared with: those in force or, before the first apply, those last planned. */
export const referenceStamp = ({ baseline, run }: Ledger): Stamp | undefined => baseline?.stamp ?? run?.stamp;

/** What it means if a plan with these inputs has changes. */
export function causeOf(ledger: Ledger, stamp: Stamp): Cause {
  const before = referenceStamp(ledger);
  if (before && before.fingerprint !== stamp.fingerprint)
    return { kind: 'inputs', changed: changedParts(before, stamp) };
  if (ledger.disturbed) return { kind: 'retry', changed: [] };
  return { kind: ledger.baseline ? 'drift' : 'first', changed: [] };
}

/** A provider or module that has moved is a changed input, although only the runner can see it. */
export function withMovedVersions(cause: Cause, before: Versions | undefined, after: Versions | undefined): Cause {
  const moved = Object.entries(after ?? {}).filter(([name, version]) => (before?.[name] ?? version) !== version);
  return moved.length ? { kind: 'inputs', changed: [...cause.changed, ...moved.map(([name]) => name).sort()] } : cause;
}
