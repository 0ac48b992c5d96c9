// An object's values by name, from which the computed paths in its module are worked out.
import type { JobInputs } from '../../model/job.ts';
import type { InputSpec } from '../../model/roles.ts';
import { podOnlySources } from '../../model/schema/support.ts';
import { workspaceOf } from '../../model/spec.ts';
import type { Given } from '../../module/evaluation/given.ts';

interface Values extends Pick<Given, 'variables' | 'env' | 'varFiles'> {
  mapped: JobInputs['files'];
  /**
   * The names that a command line passes on. Their values are left out, since an approver's shell need not have them,
   * and has to arrive at the same files.
   */
  passed: string[];
}

const isRead = (name: string) => /^TF_(VAR_|CLI_ARGS)/.test(name);

export function givenBy(spec: InputSpec, { variables, env, varFiles, mapped = [], passed }: Values): Given {
  const fromPod = (spec.runnerPodTemplate?.spec?.env ?? []).filter(({ valueFrom }) => podOnlySources(valueFrom).length);
  return {
    variables,
    env: Object.fromEntries(Object.entries(env).filter(([name]) => isRead(name))),
    // The object's own environment wins over a passed variable.
    unseenEnv: [...passed.filter((name) => !(name in env)), ...fromPod.map(({ name }) => name)].filter(isRead),
    varFiles,
    mapped: mapped.filter(({ location }) => location === 'workspace'),
    workspace: spec.workspace || env.TF_WORKSPACE || workspaceOf(spec),
    runsRemotely: Boolean(spec.cloud) || /\b(cloud|remote)"?\s*\{/.test(spec.backendConfig?.customConfiguration ?? ''),
  };
}
