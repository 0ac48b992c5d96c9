// Hashes by which a later job tells whether its plan is the saved one, or may stand for it.
import type { PlanContent, PlannedChange } from '../../engine/formats/plan-json.ts';
import type { Job } from '../../model/job.ts';
import type { StateVersion, Versions } from '../../model/records/plan.ts';
import { rotationOf, variableSetBy } from '../../plan/inputs/rotation.ts';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson, parseJson } from '../../support/json.ts';

export const effectOf = ({ salt }: Job, { effect }: PlanContent): string =>
  keyedHash(salt, 'effect', effect).slice(0, 32);

export const outlineOf = ({ salt }: Job, content: PlanContent, versions: Versions, state: StateVersion): string =>
  keyedHash(salt, 'outline', content.outline(), canonicalJson(versions), state.lineage, state.serial).slice(0, 32);

/** Covers the addresses and actions alone. */
export const scopeOf = ({ salt }: Job, changes: PlannedChange[]): string =>
  keyedHash(salt, 'scope', changes.map(({ action, address }) => `${action} ${address}`).join('\n')).slice(0, 16);

/**
 * Covers the inputs that get into a plan file, and that the fingerprint may leave out or that may differ between
 * phases. The rest of the environment, and ephemeral variables, are read again by the apply.
 */
export function frozenInputsOf({ salt, inputs }: Job): { values: string; backend: string } {
  const { ephemeral = [], env, phaseEnv, backend, backendSettings, files = [] } = inputs;
  const hash = (...values: unknown[]) => keyedHash(salt, 'frozen', canonicalJson(values)).slice(0, 32);
  const isSaved = (variable: string | undefined) => variable !== undefined && !ephemeral.includes(variable);
  const variables = Object.entries(parseJson(inputs.variables) ?? {}).filter(([name]) => isSaved(name));
  const fromEnv = Object.entries({ ...env, ...phaseEnv }).filter(([name]) => isSaved(variableSetBy(name)));
  return {
    values: hash(Object.fromEntries(variables), Object.fromEntries(fromEnv), files.filter(rotationOf(inputs).file)),
    backend: hash(backend, backendSettings),
  };
}
