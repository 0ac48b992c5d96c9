// The caches that the controller's adapters share.
import { setMaxListeners } from 'node:events';
import { idOf, type ObjectName } from '../model/objects.ts';
import { UserError } from '../support/errors.ts';
import type { Api } from './api/api.ts';
import { type InformerOptions, startInformer } from './api/informer.ts';
import { type Kind, type KubeObject, kinds } from './api/kinds.ts';
import { annotations, labels, ownerNameOf, storedFor } from './api/names.ts';
import { lacksRight, withAdvice } from './api/rights.ts';
import { createOtherShards } from './other-shards.ts';
import { aftermathOf, phaseOf } from './runners/job-secret.ts';

export interface ClusterOptions {
  api: Api;
  planKey: string;
  /** Names the set of objects that this controller and its standbys run. */
  shard: string;
  namespace?: string;
  labelSelector?: string;
  signal: AbortSignal;
  onError(error: unknown): void;
}

function ownKeys(values: Record<string, string> = {}, unread: string[]) {
  const own = Object.entries(values).filter(([key]) => key.startsWith('nigari.dev/') && !unread.includes(key));
  return own.length ? Object.fromEntries(own) : undefined;
}

/**
 * A cluster has many Secrets, so only what is read from the cache is kept. Other tools' annotations must go in any case:
 * `kubectl apply` copies a Secret's whole content into one.
 */
function lean(object: KubeObject): KubeObject | undefined {
  const { name, namespace, uid, resourceVersion, ...rest } = object.metadata;
  const own = ownKeys(rest.labels, [labels.terraform]);
  const noted = ownKeys(
    rest.annotations,
    phaseOf(object) === 'done' ? [annotations.findings, annotations.findingsSeal] : [],
  );
  if (!own && !noted) return undefined;
  return { metadata: { name, namespace, uid, resourceVersion, labels: own, annotations: noted } };
}

/** The group of a runner's unfinished jobs, or of those that have ended with the given aftermath. */
export const runnerGroup = (namespace: string, runner: string, aftermath = 'unfinished') =>
  `runner ${namespace}/${runner} ${aftermath}`;

/** What a job means for its runner. That counts even after its object has moved to another shard. */
const standingOf = (stored: KubeObject) =>
  stored.metadata.labels?.[labels.record] === 'job' && phaseOf(stored) !== 'done' ? 'unfinished' : aftermathOf(stored);

export function openCluster({ api, planKey, shard, namespace, labelSelector, signal, onError }: ClusterOptions) {
  // Each informer listens for it, and Node warns from the eleventh on.
  setMaxListeners(100, signal);
  const otherShards = createOtherShards(Boolean(labelSelector));
  const listeners: ((id: string) => void)[] = [];
  const syncs: Promise<void>[] = [];
  const notifyId = (id: string) => {
    for (const listener of listeners) listener(id);
  };
  const notify = (kind: string, name: ObjectName) => notifyId(idOf(kind, name));
  const notifyOwner = ({ metadata }: KubeObject) => {
    const owner = ownerNameOf(metadata);
    if (owner) notify('Terraform', owner);
  };

  const onWatchError = (error: unknown) => onError(lacksRight(error) ? new UserError(withAdvice(error)) : error);

  function watch<T extends KubeObject>(options: Omit<InformerOptions<T>, 'signal' | 'onError' | 'namespace'>) {
    const informer = startInformer<T>(api, { ...options, namespace, signal, onError: onWatchError });
    syncs.push(informer.synced);
    return informer;
  }

  /** For a kind in which records are stored. */
  function watchStored<T extends KubeObject>(options: Parameters<typeof watch<T>>[0] & { kind: Kind }) {
    const informer = watch<T>({ ...options, after: otherShards.known });
    otherShards.addCache((inNamespace, selector) => informer.reload(options.kind, inNamespace, selector));
    return informer;
  }

  const watchData = (kind: 'Secret' | 'ConfigMap') =>
    watchStored<KubeObject>({
      kind: kinds[kind],
      metadataOnly: true,
      trim: (object) =>
        !standingOf(object) && otherShards.shortens(ownerNameOf(object.metadata)) ? undefined : lean(object),
      groupsOf(object) {
        const { namespace, labels: own = {} } = object.metadata;
        const owner = ownerNameOf(object.metadata);
        const [runner, standing] = [own[labels.runner], standingOf(object)];
        return [
          owner && storedFor(owner),
          runner && standing && runnerGroup(namespace, runner, standing),
          standing === 'unfinished' ? standing : undefined,
          own[labels.record] && 'stored',
        ];
      },
      onChange(now, before) {
        const object = now ?? before;
        if (!object) return;
        notify(kind, object.metadata);
        // A job's log grows all the time, and is no reason to decide again.
        const mark = (version?: KubeObject) =>
          version && [phaseOf(version), version.metadata.annotations?.[annotations.hash]].join();
        if (mark(now) !== mark(before)) notifyOwner(before ?? object);
      },
    });
  const data = { Secret: watchData('Secret'), ConfigMap: watchData('ConfigMap') };

  return {
    api,
    planKey,
    shard,
    namespace,
    data,
    watch,
    watchStored,
    otherShards,
    notify,
    notifyId,
    notifyOwner,
    /** Tells of a change to the objects whose jobs are on a runner. */
    notifyRunner: (namespace: string, runner: string) =>
      data.Secret.group(runnerGroup(namespace, runner)).forEach(notifyOwner),
    /** Metadata from the cache. What is not there is asked for, since it may be newer than the watch. */
    async find(kind: 'Secret' | 'ConfigMap', name: ObjectName): Promise<KubeObject | undefined> {
      const cached = data[kind].get(name);
      const live = cached ? undefined : await api.get<KubeObject>(kinds[kind], name);
      if (live) data[kind].put(live);
      return cached ?? live;
    },
    subscribe: (listener: (id: string) => void) => listeners.push(listener),
    synced: () => Promise.all(syncs),
  };
}

export type Cluster = ReturnType<typeof openCluster>;
