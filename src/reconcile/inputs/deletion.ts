// The inputs for destroying a deleted object. Its source and variables often go in the same sweep as it does, so they
// are those that were last in force.

import { imposedHooksOf } from '../../model/guardrails.ts';
import type { JobInputs } from '../../model/job.ts';
import type { Terraform } from '../../model/objects.ts';
import { Failure } from '../../model/problem.ts';
import { fromPrivateBlob } from '../../model/records/blobs.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import { sourcePart } from '../../plan/fingerprint.ts';
import { rotationOf } from '../../plan/inputs/rotation.ts';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson, parseJson, toJson } from '../../support/json.ts';
import { createDataReader } from './data-reader.ts';
import { resolveDecryption } from './decryption.ts';
import { resolveEngineFiles } from './engine-files.ts';
import { resolveEnvironment, resolveOwnPhases } from './environment.ts';
import { type Inputs, resolveInputs } from './inputs.ts';
import type { Reader } from './reader.ts';
import { resolveValues, variableValues } from './variables.ts';

export async function destroyInputs(reader: Reader, object: Terraform, { inForce }: Ledger): Promise<Inputs> {
  const { home } = reader;
  const stored = inForce && (await home.records.readBlob(object, inForce.inputs));
  if (!stored)
    return resolveInputs(reader, { ...object, spec: { ...object.spec, destroy: true, targets: undefined } }, []);
  const last = fromPrivateBlob<JobInputs>(stored);
  const { engine } = await home.runners.setting(object, last.wanted ?? {});
  // Deleting the object means all of its resources, not only those it last targeted.
  const job: JobInputs = {
    ...last,
    destroy: true,
    targets: undefined,
    replace: undefined,
    imports: undefined,
    onlyIfEmpty: undefined,
    engine,
    imposedHooks: imposedHooksOf(object),
  };
  const { parts } = inForce.stamp;
  const stamp = {
    ...inForce.stamp,
    fingerprint: keyedHash(home.planKey, 'deletion', parts[sourcePart] ?? '', canonicalJson({ ...job, tree: '' })),
    parts: { ...parts, destroy: 'deletion' },
    destroy: true,
  };
  try {
    const current = await withCurrentCredentials(reader, object, job);
    const phases = await resolveOwnPhases(object, current.env, home.objects.data);
    const credentials = keyedHash(
      home.planKey,
      'credentials',
      canonicalJson([{ ...current, secrets: [] }, phases]),
    ).slice(0, 16);
    return { fact: { state: 'ready', stamp, credentials }, ready: { job: current, phases } };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { fact: { state: 'failed', reason: error.reason, message: error.message } };
  }
}

/** The stored credentials may have expired long ago. They are used only if their Secrets are gone. */
async function withCurrentCredentials({ home }: Reader, object: Terraform, last: JobInputs): Promise<JobInputs> {
  const data = createDataReader(object.namespace, home.objects.data);
  const unlessGone = <T>(reading: Promise<T>) =>
    reading.catch((error: unknown) => (error instanceof Failure ? undefined : Promise.reject(error)));
  const [values, files, env] = [
    await unlessGone(resolveValues(object, data)),
    await unlessGone(resolveEngineFiles(object.spec, data)),
    await unlessGone(resolveEnvironment('runnerPodTemplate.spec', object.spec.runnerPodTemplate?.spec, data)),
  ];
  const decryption = await unlessGone(resolveDecryption(object.spec, data));
  const rotates = rotationOf(last);
  const renewed = <T>(
    old: Record<string, T>,
    now: Record<string, T> = {},
    isCredential: (name: string) => boolean,
  ) => ({
    ...old,
    ...Object.fromEntries(Object.entries(now).filter(([name]) => isCredential(name))),
  });
  const variables = parseJson(last.variables) as Record<string, unknown>;
  // Text is decoded as it was before, since the module's code may be gone.
  const structures = Object.entries(variables).filter(([, value]) => typeof value === 'object');
  const types = Object.fromEntries(structures.map(([name]) => [name, 'collection' as const]));
  return {
    ...last,
    env: renewed(last.env, env, rotates.env),
    variables: toJson(renewed(variables, values && variableValues(values, types), rotates.variable), 2),
    backendSettings: last.backendSettings && renewed(last.backendSettings, files?.backendSettings, rotates.setting),
    decryption: last.decryption && (decryption ?? last.decryption),
    cliConfig: files?.cliConfig ?? last.cliConfig,
    files: last.files?.map((old) => {
      const now = files?.files?.findLast(({ location, path }) => location === old.location && path === old.path);
      return now && rotates.file(old) ? now : old;
    }),
    secrets: [...new Set([...last.secrets, ...data.secrets])],
  };
}
