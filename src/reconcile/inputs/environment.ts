// Resolves the environment variables that a spec gives the engine.

import type { JobInputs } from '../../model/job.ts';
import type { PhaseName } from '../../model/phases.ts';
import type { InputSpec } from '../../model/roles.ts';
import type { Environment } from '../../model/schema/spec/runner.ts';
import { podOnlySources } from '../../model/schema/support.ts';
import { variableSetBy } from '../../plan/inputs/rotation.ts';
import { createDataReader, type DataReader, inputFailure, type ReadData } from './data-reader.ts';

const changesPlan = (name: string) => /^TF_(CLI_ARGS|WORKSPACE$)/.test(name);

/** A value can refer to the variables in `inherited`, which are not part of the result. */
export async function resolveEnvironment(
  at: string,
  given: Environment | undefined,
  data: DataReader,
  inherited: Record<string, string> = {},
): Promise<Record<string, string>> {
  const env = new Map<string, string>();
  for (const [index, { prefix = '', secretRef, configMapRef }] of (given?.envFrom ?? []).entries()) {
    const ref = secretRef ?? configMapRef;
    const source = ref && (await data.open(`${at}.envFrom[${index}]`, secretRef ? 'Secret' : 'ConfigMap', ref));
    for (const key of source?.keys ?? []) env.set(prefix + key, source?.take(key)?.text ?? '');
  }
  for (const [index, { name, value = '', valueFrom }] of (given?.env ?? []).entries()) {
    const field = `${at}.env[${index}]`;
    if (podOnlySources(valueFrom).length && changesPlan(name))
      throw inputFailure(field, `${name} changes the plan, so it cannot come from a field or a file of the pod`);
    const text = valueFrom
      ? (await data.takeKey(field, valueFrom))?.text
      : expandReferences(value, new Map([...Object.entries(inherited), ...env]));
    if (text !== undefined) env.set(name, text);
  }
  return Object.fromEntries(env);
}

/** As in a pod: `$(NAME)` is an earlier variable, `$$` is `$`, and an unknown name stays as it is. */
const expandReferences = (value: string, env: ReadonlyMap<string, string>): string =>
  value.replace(/\$\$|\$\(([^)]*)\)/g, (match, name?: string) => (name === undefined ? '$' : (env.get(name) ?? match)));

/** What one kind of job gets in addition. No other job gets it, not even as a value to mask. */
export interface PhaseInputs {
  env: Record<string, string>;
  secrets: string[];
}

export async function resolvePhase(
  { namespace, spec }: { namespace: string; spec: InputSpec },
  phase: PhaseName,
  inherited: Record<string, string>,
  read: ReadData,
): Promise<PhaseInputs | undefined> {
  const given = spec.phases?.[phase];
  if (!given) return undefined;
  const data = createDataReader(namespace, read);
  const env = await resolveEnvironment(`phases.${phase}`, given, data, inherited);
  const shared = Object.keys(env).find((name) => changesPlan(name));
  if (shared) {
    const advice = 'Move it to spec.runnerPodTemplate.spec.env';
    throw inputFailure(`phases.${phase}`, `${shared} has to be the same for a plan and its apply. ${advice}`);
  }
  return { env, secrets: [...data.secrets] };
}

/** A preview's are resolved with its pull request, so that a fault in them does not stop the object. */
export type OwnPhases = Partial<Record<'plan' | 'apply', PhaseInputs>>;

export const resolveOwnPhases = async (
  object: { namespace: string; spec: InputSpec },
  inherited: Record<string, string>,
  read: ReadData,
): Promise<OwnPhases> => ({
  plan: await resolvePhase(object, 'plan', inherited, read),
  apply: await resolvePhase(object, 'apply', inherited, read),
});

/** The apply has to plan again with such a variable, and never goes on if that gives other changes. */
export function phaseWarnings({ plan, apply }: OwnPhases, ephemeral: string[] = []): string[] {
  return Object.keys({ ...plan?.env, ...apply?.env }).flatMap((name) => {
    const variable = variableSetBy(name);
    if (variable === undefined || ephemeral.includes(variable) || plan?.env[name] === apply?.env[name]) return [];
    return `${name} differs between spec.phases.plan and apply, so the plan cannot be applied if its changes depend on that. Declare the variable as ephemeral.`;
  });
}

export const withPhase = (inputs: JobInputs, phase: PhaseInputs | undefined): JobInputs =>
  phase ? { ...inputs, phaseEnv: phase.env, phaseSecrets: phase.secrets } : inputs;
