import type { V1Container, V1ContainerState, V1Pod, V1PodStatus } from '@kubernetes/client-node';

export interface PodState {
  startTime: Date;
  containers: Map<string, { state: V1ContainerState; restartCount: number }>;
  outcome?: 'Succeeded' | 'Failed';
  evicted?: boolean;
}

const eviction = 'The node was low on resource: memory.';

const condition = (type: string, holds: boolean, reason?: string, message?: string) =>
  holds ? { type, status: 'True' } : { type, status: 'False', reason, message };

export const unschedulable: V1PodStatus = {
  conditions: [
    condition(
      'PodScheduled',
      false,
      'Unschedulable',
      "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.",
    ),
  ],
};

/** The status that a kubelet would report. With no probes run, a container is ready while it runs. */
export function podStatus(pod: V1Pod, { startTime, containers, outcome, evicted }: PodState): V1PodStatus {
  const reason = pod.spec?.initContainers ? 'PodInitializing' : 'ContainerCreating';
  const statusOf = ({ name, image = '' }: V1Container) => {
    const { state, restartCount } = containers.get(name) ?? { state: { waiting: { reason } }, restartCount: 0 };
    return { name, image, imageID: '', state, restartCount, ready: !!state.running, started: !!state.running };
  };
  const init = (pod.spec?.initContainers ?? []).map(statusOf);
  const main = (pod.spec?.containers ?? []).map(statusOf);
  const initialized = init.every(({ state }) => state.terminated?.exitCode === 0);
  const ready = main.every((container) => container.ready);
  const ended = outcome === 'Failed' ? 'PodFailed' : 'PodCompleted';
  const notReady = outcome ? ended : 'ContainersNotReady';
  const started = main.every(({ state, restartCount }) => !state.waiting || restartCount > 0);
  const disruption = { type: 'DisruptionTarget', status: 'True', reason: 'TerminationByKubelet', message: eviction };
  return {
    phase: outcome ?? (started ? 'Running' : 'Pending'),
    ...(evicted && { reason: 'Evicted', message: eviction }),
    startTime,
    hostIP: '127.0.0.1',
    podIP: '127.0.0.1',
    conditions: [
      ...(evicted ? [disruption] : []),
      condition('Initialized', initialized, 'ContainersNotInitialized'),
      condition('Ready', ready, notReady),
      condition('ContainersReady', ready, notReady),
      condition('PodScheduled', true),
    ],
    initContainerStatuses: init,
    containerStatuses: main,
  };
}
