import { LRUCache } from 'lru-cache';
import { withImposed } from '../../manifest/guardrails-file.ts';
import { type DataObject, idOf, keyOf } from '../../model/objects.ts';
import { Failure } from '../../model/problem.ts';
import type { Objects } from '../../reconcile/ports.ts';
import { messageOf } from '../../support/errors.ts';
import { canonicalJson } from '../../support/json.ts';
import { isStatus } from '../api/api.ts';
import { type DataResource, kinds, ownedBy } from '../api/kinds.ts';
import type { Cluster } from '../cluster.ts';
import type { Terraforms } from './terraforms.ts';
import { folderGroup } from './terraforms.ts';
import { keepReplanRequest, whileReplanning } from './tfctl-replan.ts';

interface Options {
  crossNamespace: boolean;
  breakTheGlass?: boolean;
  guardrailsFile?: string;
  leading(): boolean;
}

function toData(kind: string, { metadata, data = {}, binaryData }: DataResource): DataObject {
  const encoded =
    kind === 'Secret'
      ? data
      : Object.fromEntries(Object.entries(data).map(([key, text]) => [key, Buffer.from(text).toString('base64')]));
  const owner = metadata.ownerReferences?.find((reference) => reference.kind === 'Terraform')?.uid;
  return { data: { ...binaryData, ...encoded }, labels: metadata.labels, annotations: metadata.annotations, owner };
}

export function createObjects(
  cluster: Cluster,
  terraforms: Terraforms,
  { crossNamespace, breakTheGlass, guardrailsFile, leading }: Options,
): Objects {
  const { api } = cluster;
  const { own } = terraforms;
  /** Only the Secrets and ConfigMaps that objects use are ever read, and each version once. */
  const contents = new LRUCache<string, DataResource>({
    maxSize: 64 * 2 ** 20,
    sizeCalculation: (resource) => JSON.stringify(resource).length,
  });

  async function read(kind: 'Secret' | 'ConfigMap', name: { namespace: string; name: string }) {
    const [id, known] = [idOf(kind, name), cluster.data[kind].get(name)];
    const cached = contents.get(id);
    if (cached && known && BigInt(cached.metadata.resourceVersion ?? 0) >= BigInt(known.metadata.resourceVersion ?? 0))
      return cached;
    const live = await api.get<DataResource>(kinds[kind], name);
    contents.set(id, live);
    return live;
  }

  return {
    list: () => own.all().map(({ metadata: { namespace, name } }) => ({ namespace, name })),
    manages: (name) => leading() && own.get(name) !== undefined,
    async get(name) {
      const object = await terraforms.get(name);
      return object && withImposed(object, guardrailsFile);
    },
    inFolder: async (object, dir) =>
      own.group(folderGroup(object, dir)).map(({ metadata: { namespace, name } }) => ({ namespace, name })),
    readersOf: terraforms.readersOf,
    mayCrossNamespaces: () => crossNamespace,
    mayBreakTheGlass: () => Boolean(breakTheGlass),
    status: (name) => own.get(name)?.status,

    async writeStatus({ object, ledger }, derived) {
      const seen = own.get(object);
      // If the object has changed since it was read, its change is already on the way here.
      if (seen?.metadata.uid !== object.uid || seen.metadata.generation !== object.generation) return false;
      const current = await keepReplanRequest(api, seen);
      if (!current) return false;
      const status = whileReplanning(derived, current, ledger);
      return canonicalJson(current.status) !== canonicalJson(status) && terraforms.writeStatus(current, status);
    },

    async data(kind, name) {
      const resource = await read(kind, name);
      return resource && toData(kind, resource);
    },

    async writeOutputs(object, name, { data, labels, annotations }) {
      const place = { namespace: object.namespace, name };
      const existing = await read('Secret', place);
      const metadata = {
        ...existing?.metadata,
        ...place,
        labels: { ...existing?.metadata.labels, ...labels },
        annotations: { ...existing?.metadata.annotations, ...annotations },
        ownerReferences: ownedBy(object),
      };
      try {
        const secret: DataResource = { ...existing, metadata, data };
        const written = await (existing ? api.replace(kinds.Secret, secret) : api.create(kinds.Secret, secret));
        contents.set(idOf('Secret', place), written);
        cluster.data.Secret.put(written);
      } catch (error) {
        contents.delete(idOf('Secret', place));
        if (isStatus(error, 404, 409)) return;
        throw isStatus(error, 400, 403, 413, 422) ? new Failure('OutputsWritingFailed', messageOf(error)) : error;
      }
    },

    async removeOutputs({ namespace }, name) {
      const place = { namespace, name };
      await api.remove(kinds.Secret, {
        ...place,
        resourceVersion: (await read('Secret', place))?.metadata.resourceVersion,
      });
      contents.delete(idOf('Secret', place));
      cluster.data.Secret.forget(place);
    },
    async amendSecret(name, key, value) {
      await api.patch(kinds.Secret, name, { data: { [key]: Buffer.from(value).toString('base64') } });
    },

    outputsConflict(object, { owner }) {
      const other =
        owner && owner !== object.uid ? own.all().find(({ metadata }) => metadata.uid === owner) : undefined;
      const shared = other && other.spec.writeOutputsToSecret?.name === object.spec.writeOutputsToSecret?.name;
      return shared ? `already holds the outputs of ${keyOf(other.metadata)}` : undefined;
    },
  };
}
