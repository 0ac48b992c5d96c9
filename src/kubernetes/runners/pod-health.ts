import type { Reason } from '../../model/problem.ts';
import type { KubeObject } from '../api/kinds.ts';
import type { Health } from './launcher.ts';

interface Explained {
  reason?: string;
  message?: string;
}

interface ContainerStatus {
  name: string;
  state?: { waiting?: Explained; running?: object; terminated?: Explained & { exitCode: number } };
}

export interface Pod extends KubeObject {
  status?: Explained & {
    phase?: string;
    conditions?: (Explained & { type: string; status: string })[];
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
}

const ordinaryWaits = ['ContainerCreating', 'PodInitializing'];

export const isRunning = (pod: Pod | undefined): boolean =>
  pod?.status?.phase === 'Running' && podHealth(pod.metadata.name, pod).state === 'alive';

export function podHealth(name: string, pod: Pod | undefined): Health {
  const problem = (reason: Reason, what: string, why?: Explained) => ({
    reason,
    message: `The runner pod ${name} ${what}${why ? `: ${[why.reason, why.message?.slice(0, 1000)].filter(Boolean).join(': ')}` : '.'}`,
  });
  if (!pod) return { state: 'gone', host: name, problem: problem('RunnerLost', 'was deleted') };
  const { status = {} } = pod;
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  const runnerEnded = status.containerStatuses?.find((container) => container.name === 'tf-runner')?.state?.terminated;

  if (status.phase === 'Failed' || status.phase === 'Succeeded' || runnerEnded) {
    const ended = containers.map(({ state }) => state?.terminated).find((end) => end?.exitCode) ?? runnerEnded;
    const why = status.reason
      ? status
      : ended && { reason: `${ended.reason} (exit code ${ended.exitCode})`, message: ended.message };
    return { state: 'gone', host: name, problem: problem('RunnerLost', 'stopped', why) };
  }
  if (pod.metadata.deletionTimestamp)
    return { state: 'leaving', host: name, problem: problem('RunnerLost', 'is terminating') };

  const unscheduled = status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const waiting = containers
    .map(({ state }) => state?.waiting)
    .find((wait) => wait && !ordinaryWaits.includes(wait.reason ?? ''));
  const obstacle = unscheduled ?? waiting;
  return obstacle
    ? { state: 'stuck', problem: problem('RunnerUnavailable', 'cannot start', obstacle) }
    : { state: 'alive' };
}
