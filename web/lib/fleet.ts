// Every object that the user may see, kept current by one stream.
import { useCallback } from 'preact/hooks';
import type { ObjectName } from '../../src/model/objects.ts';
import type { ChangeEvent, FleetEvent, FleetItem } from '../../src/server/api/schemas.ts';
import { keyOf } from './router.ts';
import { createStore, usePart } from './store.ts';
import { type Connection, follow } from './stream.ts';

export type Fleet = ReadonlyMap<string, FleetItem>;

export const fleetStore = createStore<Fleet | undefined>(undefined);
export const connectionStore = createStore<Connection>('connecting');

function update(from: Fleet | undefined, items: FleetItem[], removed: string[] = []) {
  const next = new Map(from);
  for (const key of removed) next.delete(key);
  for (const item of items) next.set(keyOf(item), item);
  fleetStore.set(next);
}

export function followFleet(): void {
  follow<{ fleet: FleetEvent; change: ChangeEvent }>('/fleet', {
    connection: connectionStore.set,
    events: {
      fleet: ({ items }) => update(undefined, items),
      change: ({ items, removed }) => update(fleetStore.get(), items, removed),
    },
  });
}

export function useFleetItem(object: ObjectName): FleetItem | undefined {
  const key = keyOf(object);
  return usePart(
    fleetStore,
    useCallback((fleet) => fleet?.get(key), [key]),
  );
}
