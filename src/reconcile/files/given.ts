// An object's values by name, from which the computed paths in its module are worked out.

import type { JobInputs } from '../../model/job.ts';
import { environmentsIn } from '../../model/phases.ts';
import type { InputSpec } from '../../model/roles.ts';
import { podOnlySources } from '../../model/schema/support.ts';
import { workspaceOf } from '../../model/spec.ts';
import type { Given } from '../../module/evaluation/given.ts';

interface Values extends Pick<Given, 'variables' | 'env' | 'varFiles'> {
  mapped: JobInputs['files'];
  /** More environment variables, whose values are not known or differ from job to job. */
  unknown: string[];
}

const isRead = (name: string) => /^TF_(VAR_|CLI_ARGS)/.test(name);

export function givenBy(spec: InputSpec, { variables, env, varFiles, mapped = [], unknown }: Values): Given {
  const fromPod = environmentsIn(spec)
    .flatMap(({ env = [] }) => env)
    .filter(({ valueFrom }) => podOnlySources(valueFrom).length);
  return {
    variables,
    env: Object.fromEntries(Object.entries(env).filter(([name]) => isRead(name))),
    unseenEnv: [...unknown, ...fromPod.map(({ name }) => name)].filter(isRead),
    varFiles,
    mapped: mapped.filter(({ location }) => location === 'workspace'),
    workspace: spec.workspace || env.TF_WORKSPACE || workspaceOf(spec),
    runsRemotely: Boolean(spec.cloud) || /\b(cloud|remote)"?\s*\{/.test(spec.backendConfig?.customConfiguration ?? ''),
  };
}
