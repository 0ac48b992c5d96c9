import { nameFromKey } from '../../src/model/objects.ts';
import { StandingBadge } from '../components/badges.tsx';
import { ObjectLink } from '../components/object-link.tsx';
import { blockersOf, fleetStore } from '../lib/fleet.ts';
import { shortRevision } from '../lib/format.ts';
import { useStore } from '../lib/store.ts';

export function Blockers({ of }: { of: string }) {
  const fleet = useStore(fleetStore);
  const own = fleet?.get(of);
  const keys = own ? blockersOf(own, fleet) : [];
  if (!keys.length) return null;
  return (
    <>
      <h3>It waits for</h3>
      <ul class="rows">
        {keys.map((key) => {
          const item = fleet?.get(key);
          return (
            <li key={key}>
              {item ? <StandingBadge item={item} /> : <span class="badge is-missing">Not found</span>}
              <ObjectLink object={nameFromKey(key)} />
              <span class="muted">{shortRevision(item?.message ?? '')}</span>
            </li>
          );
        })}
      </ul>
    </>
  );
}
