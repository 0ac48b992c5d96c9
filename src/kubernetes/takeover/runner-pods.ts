// The runner pods that tofu-controller left behind.
import type { ObjectName } from '../../model/objects.ts';
import type { Problem } from '../../model/problem.ts';
import { readyOf, type Status } from '../../model/status.ts';
import { kinds } from '../api/kinds.ts';
import { labels } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import type { Pod } from '../runners/pod-health.ts';

const suffix = '-tf-runner';

export const upstreamRunners = `infra.contrib.fluxcd.io/terraform,!${labels.shard}`;

export const runnerPodOf = ({ namespace, name }: ObjectName): ObjectName => ({ namespace, name: name + suffix });

export const hasEnded = ({ status }: Pod): boolean => status?.phase === 'Succeeded' || status?.phase === 'Failed';

/** tofu-controller writes Progressing before it asks a runner to apply, and something else once that is over. */
export const wasAtWork = (status: Status | undefined): boolean =>
  readyOf(status)?.reason === 'Progressing' ||
  Boolean(status?.conditions?.some(({ type, status }) => type === 'Apply' && status === 'Unknown'));

export const waitForPod = ({ metadata: { namespace, name } }: Pod): string =>
  `tofu-controller's runner ${name} may still be applying. Once its log shows that the engine has ended, run: kubectl -n ${namespace} delete pod ${name}`;

export function watchUpstreamRunners(cluster: Cluster) {
  const pods = cluster.watch<Pod>({
    kind: kinds.Pod,
    labelSelector: upstreamRunners,
    trim: ({ metadata, status }) => ({ metadata, status }),
    onChange(now, before) {
      const metadata = (now ?? before)?.metadata;
      if (metadata?.name.endsWith(suffix))
        cluster.notify('Terraform', { namespace: metadata.namespace, name: metadata.name.slice(0, -suffix.length) });
    },
  });
  const podOf = (object: ObjectName) => pods.get(runnerPodOf(object));

  return {
    podOf,
    /** Pods that were provably idle are deleted at the takeover, so any that still runs may be applying. */
    obstacle(object: ObjectName): Problem | undefined {
      const pod = podOf(object);
      return pod && !hasEnded(pod) ? { reason: 'RunnerUnavailable', message: waitForPod(pod) } : undefined;
    },
  };
}

export type UpstreamRunners = ReturnType<typeof watchUpstreamRunners>;
