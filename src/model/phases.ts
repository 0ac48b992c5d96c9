// The kinds of job that can have credentials of their own.
import type { Job } from './job.ts';
import type { FieldPath } from './schema/issues.ts';
import type { Environment } from './schema/spec/runner.ts';
import type { RunnerCommand } from './schema/state-command.ts';
import type { TerraformSpec } from './schema/terraform.ts';

export const phaseNames = ['preview', 'plan', 'apply'] as const;
export type PhaseName = (typeof phaseNames)[number];

/** A command that writes state runs no provider and no code of the module's, and needs the right to write. */
export const phaseOfCommand = ({ type }: RunnerCommand) => (type === 'list' ? 'plan' : 'apply');

export function phaseOfJob(job: Job): PhaseName {
  if (job.kind === 'state') return phaseOfCommand(job.order);
  // The credentials for previews are for unmerged code. A dependant's preview runs the object's own code.
  return job.kind === 'plan' && job.preview && !job.downstream ? 'preview' : job.kind;
}

/** Each place in a spec that sets environment variables. */
export const environmentsIn = ({
  runnerPodTemplate,
  phases,
}: Pick<TerraformSpec, 'runnerPodTemplate' | 'phases'>): ({ at: FieldPath } & Environment)[] => [
  { ...runnerPodTemplate?.spec, at: ['runnerPodTemplate', 'spec'] },
  ...phaseNames.map((name) => ({ ...phases?.[name], at: ['phases', name] })),
];
