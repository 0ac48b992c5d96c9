// Flux's ExternalArtifacts: artifacts that a controller other than source-controller has made.
import { idOf, type ObjectName } from '../model/objects.ts';
import { UserError } from '../support/errors.ts';
import { isStatus } from './api/api.ts';
import type { Informer } from './api/informer.ts';
import { type Kind, type KubeObject, kinds } from './api/kinds.ts';
import type { Cluster } from './cluster.ts';

const kind = kinds.ExternalArtifact;
const notInstalled = 'the cluster has no CRD for ExternalArtifact. Install Flux 2.7 or later.';
const forbidden = 'the controller may not list ExternalArtifacts. Upgrade the chart, or run nigari install again.';

interface Options {
  served(kind: Kind): Promise<Kind | undefined>;
  onDelete(id: string): void;
}

/** The watch starts with the first use, so that a cluster without the CRD, or without the right, loses nothing. */
export function externalArtifacts<T extends KubeObject>(cluster: Cluster, { served, onDelete }: Options) {
  /** The ID that objects subscribe to while the kind cannot be read. */
  const availability = `availability of ${kind.kind}`;
  let informer: Informer<T> | undefined;
  let state: { obstacle?: string } | undefined;
  let isSynced = false;

  async function obstacleNow(): Promise<string | undefined> {
    if (!(await served(kind))) return notInstalled;
    try {
      await cluster.api.pages(kind, cluster.namespace).next();
      return undefined;
    } catch (error) {
      if (isStatus(error, 403)) return forbidden;
      throw error;
    }
  }

  function start(): Informer<T> {
    const started = cluster.watch<T>({
      async kind() {
        const obstacle = await obstacleNow();
        if (state && state.obstacle !== obstacle) cluster.notifyId(availability);
        state = { obstacle };
        return obstacle ? undefined : kind;
      },
      onChange(now, before) {
        const source = now ?? before;
        if (!source) return;
        if (!now) onDelete(idOf(kind.kind, source.metadata));
        cluster.notify(kind.kind, source.metadata);
      },
    });
    void started.synced.then(() => {
      isSynced = true;
      cluster.notifyId(availability);
    });
    return started;
  }

  /** Nothing until the first list has come. */
  return (name: ObjectName, onRead: (id: string) => void): T | undefined => {
    informer ??= start();
    const source = informer.get(name);
    if (source) return source;
    onRead(availability);
    if (!isSynced) return undefined;
    const fault = state?.obstacle ? `cannot be read: ${state.obstacle}` : 'does not exist.';
    throw new UserError(`spec.sourceRef: ${idOf(kind.kind, name)} ${fault}`);
  };
}
