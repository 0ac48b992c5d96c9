// Ledgers and history as TerraformRuns, and blobs as Secrets.

import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { keyInId, keyOf, nameFromKey, type ObjectName, type Terraform } from '../../model/objects.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import type { Run } from '../../model/records/run.ts';
import { hasVanished } from '../../model/sets.ts';
import { type Peer, stateInUse } from '../../plan/conflicts/peers.ts';
import type { Retention } from '../../plan/history/retention.ts';
import type { Records } from '../../reconcile/ports.ts';
import { UserError } from '../../support/errors.ts';
import { type Api, unless } from '../api/api.ts';
import { type DataResource, kinds } from '../api/kinds.ts';
import { annotations, belongingTo, labels, storedFor } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import type { Terraforms } from '../objects/terraforms.ts';
import { createBackups } from './backups.ts';
import { getBlob, resourceKindOf } from './blobs.ts';
import { garbageOf } from './garbage.ts';
import { createInheritance } from './inherit.ts';
import { blobKey, packOf } from './packs/pack.ts';
import { createPacks } from './packs/repack.ts';
import {
  anyLedgerIn,
  approvalIn,
  blankLatest,
  historyRun,
  latestRunOf,
  ledgerIn,
  type RunResource,
} from './run-resource.ts';
import { watchRuns } from './runs.ts';

export function createRecords(cluster: Cluster, terraforms: Terraforms, retention: () => Retention) {
  const { api } = cluster;
  const runs = watchRuns(cluster);
  const backups = createBackups(api, runs);
  const inheritance = createInheritance(cluster, backups, terraforms);
  const packs = createPacks(cluster);
  const blobs = new LRUCache<string, Buffer>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: (content) => content.length + 200,
  });

  const isOnItsWayOut = (name: ObjectName) =>
    terraforms.isLeaving(name) || hasVanished(terraforms.own.get(name)?.metadata ?? {});
  /** By namespace, the names that have records and whose objects are gone, are being deleted or have lost their folders. */
  const leaving = new Map<string, Set<string>>();
  cluster.subscribe((id) => {
    if (!id.startsWith('Terraform/')) return;
    const name = nameFromKey(keyInId(id));
    const names = leaving.get(name.namespace) ?? new Set<string>();
    if (isOnItsWayOut(name) && runs.storedFor(name).length) leaving.set(name.namespace, names.add(name.name));
    else names.delete(name.name);
  });

  /** The ledger stored under a name, whichever uid it had, or else its newest backup. */
  const ledgerUnder = async (name: ObjectName) => anyLedgerIn(runs.latestOf(name)) ?? backups.newest(name);

  async function peersNamed(names: ObjectName[]): Promise<Peer[]> {
    const found = await Promise.all(names.map(async (name) => ({ ...name, ledger: await runs.anyLedgerOf(name) })));
    return found.flatMap(({ ledger, ...name }) => (ledger ? { ...name, ledger } : []));
  }

  async function fetchLatest(object: Terraform): Promise<RunResource | undefined> {
    const latest = await api.get<RunResource>(kinds.TerraformRun, latestRunOf(object));
    if (latest) runs.put(latest);
    else runs.forget(latestRunOf(object));
    return latest;
  }

  async function addToHistory(object: Terraform, run: Run): Promise<void> {
    const blank = historyRun(object, run);
    let resource = await unless(api.create(kinds.TerraformRun, blank), 409);
    if (!resource) {
      // Its copy for backups is that of another run, or of an earlier try, and cannot be changed.
      await api.remove(kinds.TerraformRun, blank.metadata);
      resource = await api.create(kinds.TerraformRun, blank);
    }
    runs.put(await api.replace(kinds.TerraformRun, { ...resource, status: { owner: object.uid, run } }, 'status'));
  }

  /** What cannot be deleted or moved now is tried again at the next commit. */
  async function cleaningUp(object: Terraform, next: Ledger): Promise<() => Promise<unknown>> {
    const { garbage, names } = garbageOf(cluster, runs, object, next, retention());
    const repack = await packs.repacking(object, names, next.lastJob).catch(() => undefined);
    return () => Promise.allSettled([repack?.(), ...garbage.map(({ kind, name }) => api.remove(kind, name))]);
  }

  async function commit(object: Terraform, version: string | undefined, next: Ledger, retired?: Run) {
    let latest = runs.latestOf(object);
    if (version === undefined) latest = await unless(api.create(kinds.TerraformRun, blankLatest(object)), 409);
    else if (latest?.metadata.resourceVersion !== version) return false;
    if (latest && retired) await addToHistory(object, retired);
    const cleanUp = next.claim ? undefined : await cleaningUp(object, next);
    const { run, ...ledger } = next;
    const status = { owner: object.uid, run, ledger };
    const written =
      latest && (await unless(api.replace(kinds.TerraformRun, { ...latest, status }, 'status'), 404, 409));
    if (written) runs.put(written);
    else await fetchLatest(object);
    if (written) await cleanUp?.();
    return Boolean(written);
  }

  const load: Records['load'] = async (object) => {
    await cluster.otherShards.load(object);
    const latest = runs.latestOf(object) ?? (await fetchLatest(object));
    const stored = { version: latest?.metadata.resourceVersion, approval: approvalIn(latest) };
    const earlier = await inheritance(object, latest);
    // The namespace of a deleted object may take no new records. A job's claim commits them.
    if (!earlier || object.deletion) return { ...stored, ledger: earlier ?? ledgerIn(latest, object) };
    await commit(object, stored.version, earlier);
    return load(object);
  };

  /** Each step can be repeated, and the old records go last. */
  async function rename(from: Peer, object: Terraform, version: string | undefined, ledger: Ledger): Promise<boolean> {
    for (const { metadata } of runs.storedFor(object, 'history')) await api.remove(kinds.TerraformRun, metadata);
    for (const { status } of runs.storedFor(from, 'history')) if (status?.run) await addToHistory(object, status.run);
    if (!(await commit(object, version, ledger))) return false;
    await finishRename(from, object);
    return true;
  }

  async function finishRename(from: ObjectName, object: Terraform): Promise<void> {
    // An object that has come back under the old name keeps what is still stored for it.
    if (!terraforms.isLeaving(from)) return;
    for (const { metadata } of cluster.data.Secret.group(storedFor(from))) {
      const record = metadata.labels?.[labels.record] ?? '';
      await unless(api.patch(kinds.Secret, metadata, { metadata: belongingTo(object, record) }), 404);
    }
    for (const run of runs.storedFor(from)) await runs.remove(run);
  }

  const records: Records = {
    load,
    commit,
    rename,
    finishRename,

    async peersOn(object, state) {
      const peers = await peersNamed(runs.onState(state).filter((name) => keyOf(name) !== keyOf(object)));
      // Another tenant can name any location, but knows a lineage only if it can read the state.
      return peers.filter(
        ({ namespace, ledger }) =>
          namespace === object.namespace || (state.lineage && stateInUse(ledger)?.lineage === state.lineage),
      );
    },

    overlapping: (object) => peersNamed(runs.overlapping(object)),
    async departed(object) {
      await cluster.otherShards.completeGone(object.namespace);
      const names = [...(leaving.get(object.namespace) ?? [])].map((name) => ({ namespace: object.namespace, name }));
      const peers: Peer[] = [];
      for (const name of names.filter((old) => isOnItsWayOut(old) && terraforms.isYounger(object, old))) {
        const ledger = await ledgerUnder(name);
        if (ledger) peers.push({ ...name, ledger });
      }
      return peers;
    },

    async hasBlob({ namespace }, ref) {
      const pack = packOf(ref);
      if (pack) return packs.holds({ namespace, name: pack }, blobKey(ref));
      const { kind, hash, at = [] } = ref;
      const holds = (part?: { metadata: { annotations?: Record<string, string> } }) =>
        part?.metadata.annotations?.[annotations.hash] === hash;
      const resource = resourceKindOf(kind);
      for (const name of at) {
        const part = { namespace, name };
        if (!holds(cluster.data[resource].get(part)) && !holds(await api.get(kinds[resource], part))) return false;
      }
      return true;
    },

    async readBlob(object, ref) {
      const key = keyOf(object) + ref.hash;
      const content = blobs.get(key) ?? (await getBlob(api, object.namespace, ref));
      if (content) blobs.set(key, content);
      return content;
    },
  };
  return { records, runs, backups, packs, ledgerUnder };
}

export type ClusterRecords = ReturnType<typeof createRecords>;

/** The installation's key, made by whichever controller starts first. */
export async function loadPlanKey(api: Api, namespace: string): Promise<string> {
  if (process.env.NIGARI_PLAN_KEY) return process.env.NIGARI_PLAN_KEY;
  const metadata = { namespace, name: 'nigari-plan-key' };
  const fresh = { metadata, data: { key: Buffer.from(randomBytes(32).toString('hex')).toString('base64') } };
  const read = () => api.get<DataResource>(kinds.Secret, metadata);
  const secret = (await read()) ?? (await unless(api.create(kinds.Secret, fresh), 409)) ?? (await read());
  if (!secret?.data?.key)
    throw new UserError(`Secret ${namespace}/${metadata.name} has no "key". Delete it to have a new one made.`);
  return Buffer.from(secret.data.key, 'base64').toString();
}
