// The controller's side of packs: what they hold, what to take out, and which logs to move in.

import { LRUCache } from 'lru-cache';
import type { ObjectName, Terraform } from '../../../model/objects.ts';
import { atMost } from '../../../support/cache.ts';
import { unless } from '../../api/api.ts';
import { type DataResource, type KubeObject, kinds } from '../../api/kinds.ts';
import { jobName, labels, storedFor } from '../../api/names.ts';
import type { Cluster } from '../../cluster.ts';
import { aftermathOf, logOf, phaseOf } from '../../runners/job-secret.ts';
import { compress } from '../chunks.ts';
import { newPack, packLimits, packName, sizeOf } from './pack.ts';

/** One version of a pack, with the size of each entry. */
interface Contents {
  metadata: ObjectName & { resourceVersion?: string };
  sizes: Map<string, number>;
}

/** How `namedBy` names a blob in a pack. A log is under the name that its job's Secret had. */
export const entryName = (pack: string, key: string): string => `Secret/${pack}/${key}`;

const unnamedIn = ({ metadata, sizes }: Contents, names: Set<string>): string[] =>
  [...sizes.keys()].filter((key) => !names.has(entryName(metadata.name, key)) && !names.has(`Secret/${key}`));

export const isPack = ({ metadata }: KubeObject): boolean => metadata.labels?.[labels.record] === 'pack';

export function createPacks(cluster: Cluster) {
  const { api } = cluster;
  const secrets = cluster.data.Secret;
  const known = new LRUCache<string, Contents>({ maxSize: 100_000, sizeCalculation: ({ sizes }) => sizes.size + 1 });
  /** By the Secret's uid, the sizes of logs that have found no room, so that they are not read at each commit. */
  const logSizes = new LRUCache<string, number>(atMost(10_000));

  function note(pack: DataResource): Contents {
    const { namespace, name, resourceVersion, uid = '' } = pack.metadata;
    const sizes = new Map(Object.entries(pack.data ?? {}).map(([key, entry]) => [key, entry.length]));
    const contents = { metadata: { namespace, name, resourceVersion }, sizes };
    known.set(uid, contents);
    secrets.put(pack);
    return contents;
  }

  async function fetch(name: ObjectName): Promise<Contents | undefined> {
    const pack = await api.get<DataResource>(kinds.Secret, name);
    return pack && note(pack);
  }

  function cached(name: ObjectName): Contents | undefined {
    const { uid = '', resourceVersion } = secrets.get(name)?.metadata ?? {};
    const contents = known.get(uid);
    return contents?.metadata.resourceVersion === resourceVersion ? contents : undefined;
  }

  const read = async (name: ObjectName) => cached(name) ?? fetch(name);

  /** It changes nothing, and returns false, if the pack is no longer at that version. */
  async function rewrite({ metadata, sizes }: Contents, dropped: string[], added: Record<string, string> = {}) {
    const data = { ...Object.fromEntries(dropped.map((key) => [key, null])), ...added };
    if (dropped.length === sizes.size && !Object.keys(added).length) await api.remove(kinds.Secret, metadata);
    else if (Object.keys(data).length) {
      const patch = { metadata: { resourceVersion: metadata.resourceVersion }, data };
      const written = await unless(api.patch<DataResource>(kinds.Secret, metadata, patch), 404, 409);
      return Boolean(written && note(written));
    }
    return true;
  }

  async function logsThatFit(jobs: KubeObject[], room: number): Promise<Record<string, string>> {
    const logs: Record<string, string> = {};
    const fits = (size: number) => size <= Math.min(packLimits.entry, room - sizeOf(logs));
    for (const { metadata } of jobs) {
      const secret =
        fits(logSizes.get(metadata.uid ?? '') ?? 1) && (await api.get<DataResource>(kinds.Secret, metadata));
      if (!secret) continue;
      const entry = (await compress(Buffer.from(logOf(secret)))).toString('base64');
      if (fits(entry.length)) logs[metadata.name] = entry;
      else logSizes.set(metadata.uid ?? '', entry.length);
    }
    return logs;
  }

  return {
    holds: async (pack: ObjectName, key: string): Promise<boolean> =>
      Boolean(cached(pack)?.sizes.has(key) || (await fetch(pack))?.sizes.has(key)),

    /** For the pack of an earlier object: the write that takes out what is not named, if there is any. */
    async pruning(pack: KubeObject, names: Set<string>) {
      const contents = await read(pack.metadata);
      const dropped = contents ? unnamedIn(contents, names) : [];
      return contents && dropped.length ? { dropped, write: () => rewrite(contents, dropped) } : undefined;
    },

    /**
     * Reads before a commit, and returns the writes for after it. Like garbage, a pack is changed only if it is as it
     * was read, so that nothing is taken that a later job has stored.
     */
    async repacking(object: Terraform, names: Set<string>, lastJob = ''): Promise<() => Promise<void>> {
      const own = secrets
        .group(storedFor(object))
        .filter(({ metadata }) => metadata.labels?.[labels.owner] === object.uid);
      // After a rename, it has the pack of its former name too.
      const packs = (await Promise.all(own.filter(isPack).map(({ metadata }) => read(metadata)))).flatMap((pack) =>
        pack ? { pack, dropped: unnamedIn(pack, names) } : [],
      );
      const main = packs.find(({ pack }) => pack.metadata.name === packName(object.uid));
      const used = [...(main?.pack.sizes ?? [])].reduce(
        (sum, [key, size]) => sum + (main?.dropped.includes(key) ? 0 : size),
        0,
      );
      // The last job's Secret tells a restarted controller what that job has left its runner fit for.
      const ended = own.filter(
        (job) =>
          phaseOf(job) === 'done' &&
          names.has(`Secret/${job.metadata.name}`) &&
          !(aftermathOf(job) && job.metadata.name === jobName(lastJob)),
      );
      const logs = await logsThatFit(ended, packLimits.total - used);

      return async () => {
        for (const other of packs) if (other !== main) await rewrite(other.pack, other.dropped);
        const stored = main
          ? await rewrite(main.pack, main.dropped, logs)
          : sizeOf(logs) > 0 && note(await api.create(kinds.Secret, newPack(object, logs)));
        if (!stored) return;
        await Promise.all(
          Object.keys(logs).map((name) => api.remove(kinds.Secret, { namespace: object.namespace, name })),
        );
      };
    },
  };
}
