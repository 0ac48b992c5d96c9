// Leader election on a Lease. Safety does not depend on it: a job starts only after a compare-and-swap on its object's
// ledger. So a leader that cannot renew just stands by, and goes on if the lease is still its own when the API server
// is back.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import type { ObjectName } from '../../model/objects.ts';
import { identify, isRunning, processSpace } from '../../support/process/identity.ts';
import { type Api, unless } from './api.ts';
import { type KubeObject, kinds } from './kinds.ts';
import { annotations } from './names.ts';

export interface Lease extends KubeObject {
  spec: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

export interface ElectionOptions {
  lease: ObjectName;
  durationMs: number;
  onChange(leading: boolean): void;
  onError(error: unknown): void;
}

const microTime = () => new Date().toISOString().replace('Z', '000Z');

export function startElection(api: Api, { lease: name, durationMs, onChange, onError }: ElectionOptions) {
  const identity = `${hostname()}_${randomBytes(6).toString('hex')}`;
  const stopping = new AbortController();
  let held: Lease | undefined;
  let validUntil = 0;
  let announced = false;
  /** Another holder's lease expires by this machine's clock, counted from when it was last seen to change. */
  let seen = { version: '', at: 0 };
  const leading = () => performance.now() < validUntil;

  function vacant({ metadata, spec }: Lease): boolean {
    if (metadata.resourceVersion !== seen.version)
      seen = { version: metadata.resourceVersion ?? '', at: performance.now() };
    const [space, holder = ''] = metadata.annotations?.[annotations.process]?.split('|') ?? [];
    const died = space === processSpace() && !isRunning(holder);
    return !spec.holderIdentity || died || performance.now() - seen.at > (spec.leaseDurationSeconds ?? 0) * 1000;
  }

  async function attempt(): Promise<void> {
    const startedAt = performance.now();
    const current = held ?? (await api.get<Lease>(kinds.Lease, name));
    const ours = current?.spec.holderIdentity === identity;
    if (current && !ours && !vacant(current)) {
      validUntil = 0;
      return;
    }
    const taken = {
      holderIdentity: identity,
      acquireTime: microTime(),
      leaseTransitions: (current?.spec.leaseTransitions ?? -1) + 1,
    };
    const next: Lease = {
      metadata: {
        ...name,
        resourceVersion: current?.metadata.resourceVersion,
        annotations: { [annotations.process]: `${processSpace()}|${identify(process.pid)}` },
      },
      spec: {
        ...(ours ? current.spec : taken),
        leaseDurationSeconds: Math.ceil(durationMs / 1000),
        renewTime: microTime(),
      },
    };
    held = undefined;
    held = await unless(current ? api.replace(kinds.Lease, next) : api.create(kinds.Lease, next), 409);
    validUntil = held ? startedAt + (durationMs * 2) / 3 : 0;
  }

  async function run(): Promise<void> {
    while (!stopping.signal.aborted) {
      const lapsed = !leading();
      await attempt().catch(onError);
      // Events that came while the lease had lapsed were dropped, even if that was too short to be announced.
      if (leading() !== announced || (leading() && lapsed)) onChange(leading());
      announced = leading();
      await setTimeout(durationMs / (announced ? 5 : 15), undefined, { signal: stopping.signal }).catch(() => {});
    }
  }
  const running = run();

  return {
    leading,
    /** Hands the lease over at once. */
    async stop(): Promise<void> {
      stopping.abort();
      await running;
      validUntil = 0;
      if (held) await api.replace(kinds.Lease, { ...held, spec: { ...held.spec, holderIdentity: '' } }).catch(onError);
    },
  };
}
