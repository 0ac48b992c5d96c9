// Whether tofu-controller is still at work, going by its leader lease.
import { setTimeout } from 'node:timers/promises';
import { keyOf } from '../../model/objects.ts';
import { type Api, type Page, pathOf, unless } from '../api/api.ts';
import { kinds } from '../api/kinds.ts';
import type { Lease } from '../api/leader.ts';

/** tofu-controller has no shards: every installation uses this name, in its own namespace. */
const upstreamLease = '1953de50.contrib.fluxcd.io';

const pollMs = 2000;
const durationMs = ({ spec }: Lease) => (spec.leaseDurationSeconds ?? 0) * 1000;

/** The leases that name a holder, from every namespace, or else from those given that may be read. */
export async function claimedLeases(api: Api, namespaces: (string | undefined)[]): Promise<Lease[]> {
  // Selecting by name is what lets a role be limited to this one lease.
  const query = { fieldSelector: `metadata.name=${upstreamLease}` };
  const list = (namespace?: string) =>
    unless(api.send<Page<Lease>>('GET', pathOf(kinds.Lease, { namespace }), { query }), 403);
  const all = await list();
  const pages = all ? [all] : await Promise.all([...new Set([...namespaces, 'flux-system'])].filter(Boolean).map(list));
  return pages.flatMap((page) => page?.items ?? []).filter(({ spec }) => spec.holderIdentity);
}

export const isFresh = (lease: Lease): boolean =>
  Date.parse(lease.spec.renewTime ?? '') + durationMs(lease) > Date.now();

export const describeLease = ({ metadata }: Lease): string =>
  `tofu-controller holds the lease ${keyOf(metadata)}. Nothing is done until it has stopped: scale its Deployment to 0.`;

interface Options {
  namespaces: (string | undefined)[];
  signal: AbortSignal;
  onChange(obstacle: string | undefined): void;
  onError(error: unknown): void;
}

/** Resolves after the first look, to a function that says why nigari may not act. */
export async function watchUpstreamLease(api: Api, { namespaces, signal, onChange, onError }: Options) {
  const renewals = new Map<string, { time?: string; seenAt: number }>();
  let obstacle: string | undefined;

  /** A holder whose clock is behind looks expired, but is seen to renew. */
  function renewing(lease: Lease): boolean {
    const [key, time] = [keyOf(lease.metadata), lease.spec.renewTime];
    const before = renewals.get(key) ?? { time, seenAt: -Infinity };
    const seenAt = before.time === time ? before.seenAt : performance.now();
    renewals.set(key, { time, seenAt });
    return performance.now() - seenAt < durationMs(lease);
  }

  async function look(): Promise<void> {
    const [held] = (await claimedLeases(api, namespaces)).filter((lease) => renewing(lease) || isFresh(lease));
    const before = obstacle;
    obstacle = held && describeLease(held);
    if (obstacle !== before) onChange(obstacle);
  }

  async function poll(): Promise<void> {
    while (await setTimeout(pollMs, true, { signal }).catch(() => false)) await look().catch(onError);
  }

  await look();
  void poll();
  return () => obstacle;
}
