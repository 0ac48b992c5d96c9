// Hashes by which a later job tells whether its plan is the saved one, or may stand for it.
import type { PlanContent } from '../../engine/formats/plan-json.ts';
import type { Job } from '../../model/job.ts';
import type { StateVersion, Versions } from '../../model/records/plan.ts';
import { rotationOf, variableSetBy } from '../../plan/inputs/rotation.ts';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson, parseJson } from '../../support/json.ts';

export const effectOf = ({ salt }: Job, { digest }: PlanContent): string =>
  keyedHash(salt, 'effect', digest).slice(0, 32);

export const outlineOf = ({ salt }: Job, content: PlanContent, versions: Versions, state: StateVersion): string =>
  keyedHash(salt, 'outline', content.outline(), canonicalJson(versions), state.lineage, state.serial).slice(0, 32);

/**
 * Covers the inputs that get into a plan file, and that the fingerprint may leave out or that may differ between
 * phases. The rest of the environment, and ephemeral variables, are read again by the apply.
 */
export function frozenInputsOf({ salt, inputs }: Job): string {
  const { ephemeral = [], env, phaseEnv, backend, backendSettings, files = [] } = inputs;
  const isSaved = (variable: string | undefined) => variable !== undefined && !ephemeral.includes(variable);
  const saved = {
    variables: Object.entries(parseJson(inputs.variables) ?? {}).filter(([name]) => isSaved(name)),
    env: Object.entries({ ...env, ...phaseEnv }).filter(([name]) => isSaved(variableSetBy(name))),
  };
  const values = [
    Object.fromEntries(saved.variables),
    Object.fromEntries(saved.env),
    files.filter(rotationOf(inputs).file),
    backend,
    backendSettings,
  ];
  return keyedHash(salt, 'frozen', canonicalJson(values)).slice(0, 32);
}
