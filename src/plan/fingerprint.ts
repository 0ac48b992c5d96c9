import type { JobInputs } from '../model/job.ts';
import type { Ledger } from '../model/records/ledger.ts';
import type { Cause, Stamp, Versions } from '../model/records/plan.ts';
import { keyedHash } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';

export const sourcePart = 'source files';

export interface Fingerprinted
  extends Pick<
    JobInputs,
    | 'dir'
    | 'engine'
    | 'env'
    | 'backend'
    | 'workspace'
    | 'destroy'
    | 'targets'
    | 'varFiles'
    | 'mainTf'
    | 'cliConfig'
    | 'backendSettings'
    | 'imports'
  > {
  /** A digest of the files that the module reads. */
  files: string;
  variables: Record<string, unknown>;
  mapped?: JobInputs['files'];
}

/** Covers all that can change a plan, and nothing that differs between two machines with the same inputs. */
export function fingerprint(key: string, inputs: Fingerprinted): Pick<Stamp, 'fingerprint' | 'parts'> {
  const named = (prefix: string, values: Record<string, unknown>) =>
    Object.entries(values).map(([name, value]): [string, unknown] => [`${prefix} ${name}`, value]);
  const { targets, varFiles: tfVarsFiles, mainTf, cliConfig } = inputs;
  const values: [string, unknown][] = [
    [sourcePart, inputs.files],
    ['path', inputs.dir],
    ['engine', [inputs.engine.name, inputs.engine.version]],
    ['backend', inputs.backend],
    ['workspace', inputs.workspace],
    ['destroy', inputs.destroy],
    ...Object.entries({ targets, tfVarsFiles, 'main.tf.tpl': mainTf, 'CLI configuration': cliConfig }).filter(
      ([, value]) => value !== undefined,
    ),
    ...named('backend setting', inputs.backendSettings ?? {}),
    ...(inputs.imports ?? []).map(({ to, id }): [string, unknown] => [`import ${to}`, id]),
    ...(inputs.mapped ?? []).map(({ location, path, content }): [string, unknown] => [
      `mapped file ${location}/${path}`,
      content,
    ]),
    ...named('variable', inputs.variables),
    ...named('environment variable', inputs.env),
  ];
  const hashes = values.map(([name, value]) => [name, keyedHash(key, name, canonicalJson(value))] as const);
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
