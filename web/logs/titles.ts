import type { JobTitle } from '../../src/server/api/schemas.ts';

const phases: Record<JobTitle['phase'], [inRun: string, alone: string]> = {
  plan: ['plan', 'Plan, under way'],
  apply: ['apply', 'Apply'],
  state: ['state', 'Work on state'],
  check: ['check', 'Plan that found nothing new'],
};

export function titleOf(title: JobTitle | undefined): string {
  if (!title) return 'Job';
  const [inRun, alone] = phases[title.phase];
  return title.run === undefined ? alone : `Run ${title.run}: ${inRun}`;
}
