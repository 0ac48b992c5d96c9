// The sessions that have been ended, in an annotation of one Lease. The controller may write leases in its own namespace
// however it is installed, which is not so for any other kind.
import type { SignOuts } from '../../server/console-home.ts';
import { type Api, unless } from '../api/api.ts';
import { type KubeObject, kinds } from '../api/kinds.ts';

const annotation = 'nigari.dev/sign-outs';

/** An object's annotations may hold 256 KiB. */
const limit = 3000;

/** A stored format. */
export interface Ended {
  /** When each would have expired, by its ID. */
  sessions: Record<string, number>;
  /** All that expire by this time count as ended. It stands for those that there was no room for. */
  upTo: number;
}

export function withSignOut({ sessions, upTo }: Ended, id: string, until: number, now: number, room = limit): Ended {
  const newestFirst = Object.entries({ ...sessions, [id]: until })
    .filter(([, expiry]) => expiry > now)
    .sort(([, a], [, b]) => b - a);
  return {
    sessions: Object.fromEntries(newestFirst.slice(0, room)),
    upTo: Math.max(upTo, newestFirst[room]?.[1] ?? 0),
  };
}

export const hasEnded = ({ sessions, upTo }: Ended, id: string, until: number): boolean =>
  until <= upTo || Object.hasOwn(sessions, id);

function endedIn(lease: KubeObject | undefined): Ended {
  const text = lease?.metadata.annotations?.[annotation];
  return text ? JSON.parse(text) : { sessions: {}, upTo: 0 };
}

export function clusterSignOuts(api: Api, namespace: string): SignOuts {
  const name = { namespace, name: 'nigari-sign-outs' };
  const read = () => api.get<KubeObject>(kinds.Lease, name);
  return {
    async add(id, until) {
      // A conflict means that another sign-out has been written, so the loop ends.
      for (let written: KubeObject | undefined; !written; ) {
        const lease = await read();
        const text = JSON.stringify(withSignOut(endedIn(lease), id, until, Date.now()));
        const metadata = { ...name, ...lease?.metadata, annotations: { [annotation]: text } };
        written = await unless((lease ? api.replace : api.create)<KubeObject>(kinds.Lease, { metadata }), 409);
      }
    },
    // No answer is kept: the next request may come to another replica at once.
    has: async (id, until) => hasEnded(endedIn(await read()), id, until),
  };
}
