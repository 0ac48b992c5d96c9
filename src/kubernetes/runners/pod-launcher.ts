import { randomBytes } from 'node:crypto';
import { keyOf } from '../../model/objects.ts';
import { phaseOfJob } from '../../model/phases.ts';
import { Failure } from '../../model/problem.ts';
import { messageOf } from '../../support/errors.ts';
import { keyedHash } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import { isStatus } from '../api/api.ts';
import { kinds } from '../api/kinds.ts';
import { labels } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import { identityVariable, type RunnerIdentity } from '../worker/worker.ts';
import { runnerKey } from './job-secret.ts';
import type { Launcher } from './launcher.ts';
import { type Pod, podHealth } from './pod-health.ts';
import { imageOf, podTemplate } from './pod-template.ts';

export interface PodOptions {
  image: string;
  idleMs: number;
  engine?: string;
}

const keepAnnotation = 'nigari.dev/keep-if-failed';

export function createPodLauncher(cluster: Cluster, { image, idleMs, engine }: PodOptions): Launcher {
  const { api, planKey, shard } = cluster;
  /** When each pod was last seen with a job, and the objects whose working folders it has. */
  const usage = new Map<string, { at: number; served: Set<string> }>();
  const pods = cluster.watch<Pod>({
    kind: kinds.Pod,
    labelSelector: `${labels.shard}=${shard}`,
    trim: ({ metadata, status }) => ({ metadata, status }),
    groupsOf: ({ metadata }) => [metadata.labels?.[labels.pool]],
    onChange(pod, before) {
      const metadata = (pod ?? before)?.metadata;
      if (!metadata) return;
      if (!pod) usage.delete(keyOf(metadata));
      cluster.notifyRunner(metadata.namespace, metadata.name);
    },
  });
  const usageOf = ({ metadata }: Pod) => {
    const used = usage.get(keyOf(metadata)) ?? { at: Date.now(), served: new Set<string>() };
    usage.set(keyOf(metadata), used);
    return used;
  };

  async function create(
    namespace: string,
    template: ReturnType<typeof podTemplate>,
    pool: string,
    keep: boolean,
  ): Promise<Pod> {
    const name = `tf-runner-${randomBytes(6).toString('hex')}`;
    const identity: RunnerIdentity = {
      name,
      namespace,
      key: runnerKey(planKey, namespace, name),
      idleMs: idleMs * 2 + 60_000,
    };
    template.spec.containers[0]?.env.push({ name: identityVariable, value: JSON.stringify(identity) });
    const metadata = {
      namespace,
      name,
      labels: { ...template.metadata.labels, [labels.shard]: shard, [labels.pool]: pool },
      annotations: { ...template.metadata.annotations, ...(keep ? { [keepAnnotation]: 'true' } : {}) },
    };
    try {
      const pod = await api.create(kinds.Pod, { metadata, spec: template.spec });
      pods.put(pod);
      return pod;
    } catch (error) {
      if (!isStatus(error, 400, 403, 422)) throw error;
      // The pod's name differs on each try, and would make one refusal look like many.
      const message = messageOf(error).replace(new RegExp(`^(pods|Pod) "${name}" is \\w+: `), '');
      throw new Failure(
        /quota/.test(message) ? 'RunnerQuotaExhausted' : 'RunnerUnavailable',
        `A runner pod cannot be created: ${message}`,
      );
    }
  }

  async function remove({ metadata: { namespace, name } }: Pod): Promise<void> {
    await api.remove(kinds.Pod, { namespace, name });
  }
  const kept = (pod: Pod) => pod.status?.phase === 'Failed' && pod.metadata.annotations?.[keepAnnotation];
  const usable = (pod: Pod) => podHealth(pod.metadata.name, pod).state === 'alive';

  return {
    // Unless a version is asked for, the image decides it.
    engineFor: async (object, { name = engine, version, choice, migrated }) => ({
      name: name === 'terraform' ? 'terraform' : 'tofu',
      version: version ?? imageOf(object, image) + (choice ? ` ${choice.origin}` : ''),
      install: version,
      choice,
      either: (migrated && !name && !version) || undefined,
    }),

    async acquire(object, job, isFree) {
      const { namespace } = object;
      const template = podTemplate(object, job, image, process.env);
      // A pod reads its variables once, so one that has older values must not be used.
      // A pod that has run a pull request's code never runs an apply.
      const use = phaseOfJob(job) === 'preview' ? ['previews'] : [];
      const env = { ...job.inputs.env, ...job.inputs.phaseEnv };
      const pool = keyedHash(planKey, namespace, canonicalJson([template, env, ...use])).slice(0, 32);
      const idle = (pod: Pod) => pod.metadata.namespace === namespace && usable(pod) && isFree(pod.metadata.name);
      const free = pods.group(pool).filter(idle);
      let pod = free.find((candidate) => usageOf(candidate).served.has(object.uid)) ?? free[0];
      try {
        pod ??= await create(namespace, template, pool, object.spec.alwaysCleanupRunnerPod === false);
      } catch (error) {
        // Warm pods of other templates must not be what uses up the quota.
        if (error instanceof Failure && error.reason === 'RunnerQuotaExhausted')
          await Promise.all(pods.all().filter(idle).map(remove));
        throw error;
      }
      Object.assign(usageOf(pod), { at: Date.now() }).served.add(object.uid);
      return { name: pod.metadata.name };
    },

    async health(runner, { metadata: { namespace } }) {
      const name = { namespace, name: runner };
      return podHealth(runner, pods.get(name) ?? (await api.get<Pod>(kinds.Pod, name)));
    },

    async dismiss({ namespace }, runner) {
      const pod = pods.get({ namespace, name: runner });
      if (pod && !kept(pod) && !pod.metadata.deletionTimestamp) await remove(pod);
    },

    async tidy(isFree) {
      for (const pod of pods.all().filter(({ metadata }) => !metadata.deletionTimestamp)) {
        const used = usageOf(pod);
        if (!isFree(pod.metadata.namespace, pod.metadata.name)) used.at = Date.now();
        else if (Date.now() - used.at > (kept(pod) ? 3_600_000 : usable(pod) ? idleMs : 0)) await remove(pod);
      }
    },
  };
}
