// The console's view of a cluster. It reads with the controller's rights once the user's have been checked, and writes
// with the user's own token.
import type { Client, CommandWriter } from '../../client/client.ts';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import { memberAnnotations, setNameOf } from '../../model/sets.ts';
import { readyOf } from '../../model/status.ts';
import type { Catalogue, ConsoleHome } from '../../server/console-home.ts';
import type { Api } from '../api/api.ts';
import { startInformer } from '../api/informer.ts';
import { type KubeObject, kinds } from '../api/kinds.ts';
import { annotations, labels } from '../api/names.ts';
import { clusterClient } from '../client.ts';
import type { TerraformResource } from '../objects/resource.ts';
import { latestRunOf } from '../records/run-resource.ts';
import { listSets } from './sets.ts';
import { clusterSignOuts } from './sign-outs.ts';
import { createUsers } from './users.ts';

interface Options {
  api: Api;
  namespace?: string;
  /** The controller's own, where sign-outs are kept. */
  ownNamespace: string;
  archive?: string;
  planKey(): string | undefined;
  command: CommandWriter;
  signal: AbortSignal;
  onError(error: unknown): void;
}

function forListing({ apiVersion, kind, metadata, spec, status }: TerraformResource): TerraformResource {
  const { namespace, name, uid, generation, resourceVersion, labels } = metadata;
  const set = setNameOf(metadata);
  const ready = readyOf(status);
  return {
    apiVersion,
    kind,
    metadata: {
      namespace,
      name,
      uid,
      generation,
      resourceVersion,
      labels,
      annotations: set ? { [memberAnnotations.set]: set } : undefined,
    },
    spec: { suspend: spec?.suspend, dependsOn: spec?.dependsOn, path: spec?.path },
    status: status && { ...status, inventory: undefined, conditions: ready && [ready] },
  };
}

/** It has watches of its own, since the controller's caches hold one shard only. */
async function openCatalogue({ api, namespace, signal, onError }: Options): Promise<Catalogue> {
  const listeners: ((key: string) => void)[] = [];
  const watching = (nameOf: (object: KubeObject) => string | undefined) => ({
    namespace,
    signal,
    onError,
    onChange(now?: KubeObject, before?: KubeObject) {
      const object = now ?? before;
      const name = object && nameOf(object);
      if (name) for (const listener of listeners) listener(keyOf({ namespace: object.metadata.namespace, name }));
    },
  });
  const terraforms = startInformer<TerraformResource>(api, {
    ...watching(({ metadata }) => metadata.name),
    kind: kinds.Terraform,
    trim: forListing,
  });
  const ledgers = startInformer<KubeObject>(api, {
    ...watching(({ metadata }) => metadata.annotations?.[annotations.ownerName]),
    kind: kinds.TerraformRun,
    labelSelector: `${labels.record}=latest`,
    metadataOnly: true,
  });
  await Promise.all([terraforms.synced, ledgers.synced]);
  return {
    names: () => terraforms.all().map(({ metadata }) => metadata),
    read(name) {
      const resource = terraforms.get(name);
      const versions = [resource, ledgers.get(latestRunOf(name))].map((object) => object?.metadata.resourceVersion);
      return resource && { resource, mark: versions.join() };
    },
    subscribe: (listener) => listeners.push(listener),
  };
}

export function clusterConsole(options: Options): ConsoleHome {
  const { api, namespace: watched, planKey, command } = options;
  const userWith = createUsers(api.connection);
  const covers = ({ namespace }: Partial<ObjectName>) => !watched || !namespace || namespace === watched;
  const confined = (client: Client): Client => ({
    ...client,
    list: async (namespace) => (covers({ namespace }) ? client.list(namespace ?? watched) : []),
    get: async (name) => (covers(name) ? client.get(name) : undefined),
  });
  const reader = confined(clusterClient(api));

  return {
    home: 'kubernetes',
    namespace: watched,
    planKey,
    command,
    signOuts: clusterSignOuts(api, options.ownNamespace),
    sets: () => listSets(api, watched),
    archive: () => ({ location: options.archive }),
    async authenticate(token) {
      const found = await userWith(token);
      return found && { user: found.user, may: found.may, reader, writer: confined(clusterClient(found.api)) };
    },
    openCatalogue: (signal) => openCatalogue({ ...options, signal: AbortSignal.any([options.signal, signal]) }),
  };
}
