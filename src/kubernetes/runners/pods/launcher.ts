// Runners in pods, which stay warm between jobs.

import { randomBytes } from 'node:crypto';
import { keyOf } from '../../../model/objects.ts';
import { phaseOfJob } from '../../../model/phases.ts';
import { Failure } from '../../../model/problem.ts';
import { messageOf } from '../../../support/errors.ts';
import { keyedHash } from '../../../support/hash.ts';
import { canonicalJson } from '../../../support/json.ts';
import { isStatus } from '../../api/api.ts';
import { kinds } from '../../api/kinds.ts';
import { annotations, labels } from '../../api/names.ts';
import { refusalCause } from '../../api/rights.ts';
import type { Cluster } from '../../cluster.ts';
import { identityVariable, type RunnerIdentity } from '../../worker/worker.ts';
import { runnerKey } from '../job-secret.ts';
import type { Launcher, StandingOf } from '../launcher.ts';
import { isRunning, type Pod, podHealth } from '../pod-health.ts';
import { type ServiceAccount, versionOfAccount, watchAccounts } from './accounts.ts';
import { ownerOfPods } from './owner.ts';
import { evictable, isProtected, protect, unprotect } from './protection.ts';
import { claimProviderCache, providerMount } from './provider-cache.ts';
import { fateOf } from './retirement.ts';
import { imageOf, type PodDefaults, type PodTemplate, podTemplate, pullSecrets, readFromFiles } from './template.ts';

export interface PodOptions extends PodDefaults {
  idleMs: number;
  maxAgeMs?: number;
  /** Whether a pod gets a PodDisruptionBudget while it writes state. */
  disruptionBudget?: boolean;
  engine?: string;
}

/** What only this process knows of a pod. */
interface Usage {
  /** When it was last seen with a job. */
  at: number;
  /** The objects whose working folders it has. */
  served: Set<string>;
  /** It has been given up, which the cache of pods may not show yet. */
  dismissed?: boolean;
}

const withoutBudget =
  '\nTo apply without a PodDisruptionBudget, start the controller with --runner-disruption-budget=false.';

export function createPodLauncher(cluster: Cluster, options: PodOptions): Launcher {
  const { api, planKey, shard } = cluster;
  const { image, idleMs, engine, maxAgeMs = Number.POSITIVE_INFINITY, disruptionBudget = true } = options;
  const usage = new Map<string, Usage>();
  const accounts = watchAccounts(cluster);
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
  const usageOf = ({ metadata }: Pod): Usage => {
    const used = usage.get(keyOf(metadata)) ?? { at: Date.now(), served: new Set<string>() };
    usage.set(keyOf(metadata), used);
    return used;
  };
  const cached = (pod: Pod | undefined) => {
    if (pod) pods.put(pod);
    return pod;
  };
  const isInspectable = ({ metadata }: Pod) => Boolean(metadata.annotations?.[annotations.keepIfFailed]);
  const hasCrashed = (pod: Pod) => pod.status?.phase === 'Failed';

  /** It has neither a job nor unsaved state. */
  const isSpare = ({ metadata }: Pod, standingOf: StandingOf) =>
    ['free', 'failed'].includes(standingOf(metadata.namespace, metadata.name));

  function fate(pod: Pod, standingOf: StandingOf) {
    const { namespace, name, annotations: noted = {}, creationTimestamp = '' } = pod.metadata;
    const [used, standing] = [usageOf(pod), standingOf(namespace, name)];
    if (standing === 'busy') used.at = Date.now();
    const [account = '', version] = noted[annotations.account]?.split(' ') ?? [];
    const facts = {
      standing,
      alive: !used.dismissed && podHealth(name, pod).state === 'alive',
      accountChanged: !version || version !== accounts.versionOf({ namespace, name: account }),
      inspectable: isInspectable(pod),
      crashed: hasCrashed(pod),
      ageMs: Math.max(Date.now() - Date.parse(creationTimestamp), 0),
      idleMs: Date.now() - used.at,
    };
    return fateOf(facts, { idleMs, maxAgeMs });
  }

  async function create(
    namespace: string,
    template: PodTemplate,
    pool: string,
    more: object,
    account?: ServiceAccount,
  ) {
    const name = `tf-runner-${randomBytes(6).toString('hex')}`;
    const identity: RunnerIdentity = {
      name,
      namespace,
      key: runnerKey(planKey, namespace, name),
      idleMs: idleMs * 2 + 60_000,
      secretVariables: readFromFiles(template),
      providersDir: options.providerCache && providerMount,
    };
    if (options.providerCache) await claimProviderCache(api, namespace, options.providerCache);
    template.spec.containers[0]?.env.push({ name: identityVariable, value: JSON.stringify(identity) });
    try {
      const metadata = {
        namespace,
        name,
        labels: { ...template.metadata.labels, [labels.shard]: shard, [labels.pool]: pool, [labels.runner]: name },
        annotations: {
          ...evictable,
          ...template.metadata.annotations,
          ...more,
          [annotations.account]: account && `${account.metadata.name} ${versionOfAccount(account)}`,
        },
        ownerReferences: await ownerOfPods(api, namespace),
      };
      const spec = { ...template.spec, imagePullSecrets: pullSecrets(options, account) };
      const pod = await api.create(kinds.Pod, { metadata, spec } as Pod);
      pods.put(pod);
      return pod;
    } catch (error) {
      throw isStatus(error, 400, 403, 422) ? refusal(name, template, error) : error;
    }
  }

  async function remove(pod: Pod): Promise<void> {
    const { namespace, name, deletionTimestamp } = pod.metadata;
    usageOf(pod).dismissed = true;
    if (!deletionTimestamp) await api.remove(kinds.Pod, { namespace, name });
  }

  async function tidyUp(pod: Pod, standingOf: StandingOf): Promise<void> {
    if (fate(pod, standingOf) === 'delete') await remove(pod);
    else if (isProtected(pod) && isSpare(pod, standingOf)) cached(await unprotect(api, pod, disruptionBudget));
  }

  /** An object that keeps failing would leave a pod behind at each retry, so only the last one stays. */
  async function dropInspected(pool: string, standingOf: StandingOf): Promise<void> {
    const kept = pods
      .group(pool)
      .filter(
        (pod) => fate(pod, standingOf) === 'keep' && standingOf(pod.metadata.namespace, pod.metadata.name) === 'failed',
      );
    for (const pod of kept.sort((a, b) => usageOf(b).at - usageOf(a).at).slice(1)) await remove(pod);
  }

  return {
    // Unless a version is asked for, the image decides it.
    engineFor: async (object, { name = engine, version, choice, migrated }) => ({
      name: name === 'terraform' ? 'terraform' : 'tofu',
      version: version ?? imageOf(object, image) + (choice ? ` ${choice.origin}` : ''),
      install: version,
      choice,
      either: (migrated && !name && !version) || undefined,
    }),

    async acquire(object, job, standingOf) {
      const { namespace } = object;
      const template = podTemplate(object, job, options, process.env);
      const account = await accounts.read({ namespace, name: template.spec.serviceAccountName });
      // A pod reads its variables once, so one that has older values must not be used.
      // A pod that has run a pull request's code never runs an apply.
      const use = phaseOfJob(job) === 'preview' ? ['previews'] : [];
      const env = { ...job.inputs.env, ...job.inputs.phaseEnv };
      const keep = object.spec.alwaysCleanupRunnerPod === false ? { [annotations.keepIfFailed]: 'true' } : {};
      const pool = keyedHash(planKey, namespace, canonicalJson([template, env, keep, ...use])).slice(0, 32);
      const free = pods
        .group(pool)
        .filter((pod) => pod.metadata.namespace === namespace && fate(pod, standingOf) === 'reuse');
      let pod = free.find((candidate) => usageOf(candidate).served.has(object.uid)) ?? free[0];
      const mayGo = (other: Pod) => other.metadata.namespace === namespace && isSpare(other, standingOf);
      if (pod && job.kind === 'plan' && isProtected(pod) && mayGo(pod))
        cached(await unprotect(api, pod, disruptionBudget));
      try {
        if (!pod) await dropInspected(pool, standingOf);
        pod ??= await create(namespace, template, pool, keep, account);
      } catch (error) {
        // Warm pods of other templates must not be what uses up the quota.
        if (error instanceof Failure && error.reason === 'RunnerQuotaExhausted')
          await Promise.all(pods.all().filter(mayGo).map(remove));
        throw error;
      }
      Object.assign(usageOf(pod), { at: Date.now() }).served.add(object.uid);
      return { name: pod.metadata.name, warm: isRunning(pod) };
    },

    async protect({ namespace }, name) {
      const pod = pods.get({ namespace, name });
      // The Eviction API asks no budget about a pod that is still Pending.
      if (!pod || !isRunning(pod)) return false;
      try {
        return isRunning(cached(await protect(api, pod, disruptionBudget)));
      } catch (error) {
        if (!isStatus(error, 400, 403, 422)) throw error;
        const cause = refusalCause(error).replaceAll(` "${name}"`, '');
        // The pod's annotations are written with or without a budget.
        const optOut = !disruptionBudget || cause.startsWith('pods ') ? '' : withoutBudget;
        throw new Failure('RunnerUnavailable', `The runner pod cannot be protected from eviction: ${cause}${optOut}`);
      }
    },

    async health(runner, { metadata: { namespace } }) {
      const name = { namespace, name: runner };
      return podHealth(runner, pods.get(name) ?? (await api.get<Pod>(kinds.Pod, name)));
    },

    async dismiss({ namespace }, runner) {
      const pod = pods.get({ namespace, name: runner });
      if (pod && !(isInspectable(pod) && hasCrashed(pod))) await remove(pod);
    },

    async tidy(standingOf) {
      // A refusal in one namespace must not keep the pods of the others.
      const errors: unknown[] = [];
      for (const pod of pods.all().filter(({ metadata }) => !metadata.deletionTimestamp))
        await tidyUp(pod, standingOf).catch((error: unknown) => errors.push(error));
      if (errors.length) throw errors[0];
    },
  };
}

function refusal(name: string, template: PodTemplate, error: unknown): Failure {
  // The pod's name differs on each try, and would make one refusal look like many.
  const message = messageOf(error).replace(new RegExp(`^(pods|Pod) "${name}" is \\w+: `), '');
  // A server without the feature drops the field, and then finds a variable that has no source.
  const lacksGate = readFromFiles(template).length > 0 && /valueFrom: .*must specify one of/.test(message);
  const advice = lacksGate ? "\nvalueFrom.fileKeyRef needs the cluster's feature gate EnvFiles." : '';
  return new Failure(
    /quota/.test(message) ? 'RunnerQuotaExhausted' : 'RunnerUnavailable',
    `A runner pod cannot be created: ${message}${advice}`,
  );
}
