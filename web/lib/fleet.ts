// Every object that the user may see, kept current by one stream.
import { useCallback, useEffect, useRef, useState } from 'preact/hooks';
import { keyOf, type ObjectName } from '../../src/model/objects.ts';
import type { ChangeEvent, FleetEvent, FleetItem, ManifestFault } from '../../src/server/api/schemas.ts';
import { connectionStore } from './connection.ts';
import { createStore, usePart } from './store.ts';
import { follow } from './stream.ts';

/** `yours`: it waits for an approval that the user can give. */
export type Member = FleetItem & { yours: boolean };
export type Fleet = ReadonlyMap<string, Member>;

export const fleetStore = createStore<Fleet | undefined>(undefined);
export const faultStore = createStore<ManifestFault[]>([]);

function update(from: Fleet | undefined, { items, yours }: FleetEvent, removed: string[] = []) {
  const [next, own] = [new Map(from), new Set(yours)];
  for (const key of removed) next.delete(key);
  for (const item of items) next.set(keyOf(item), { ...item, yours: own.has(keyOf(item)) });
  fleetStore.set(next);
}

export function followFleet(): void {
  follow<{ fleet: FleetEvent; change: ChangeEvent }>('/fleet', {
    connection: connectionStore.set,
    events: {
      fleet(event) {
        update(undefined, event);
        faultStore.set(event.faults ?? []);
      },
      change(event) {
        update(fleetStore.get(), event, event.removed);
        if (event.faults) faultStore.set(event.faults);
      },
    },
  });
}

export function useFleetItem(object: ObjectName): Member | undefined {
  const key = keyOf(object);
  return usePart(
    fleetStore,
    useCallback((fleet) => fleet?.get(key), [key]),
  );
}

/** A number that grows after any object has changed, at most once in `everyMs`: pages about many objects cost more. */
export function useFleetVersion(everyMs = 2000): number {
  const [version, setVersion] = useState(0);
  const timer = useRef<number | undefined>(undefined);
  useEffect(() => {
    const unsubscribe = fleetStore.subscribe(() => {
      timer.current ??= window.setTimeout(() => {
        timer.current = undefined;
        setVersion((last) => last + 1);
      }, everyMs);
    });
    return () => {
      unsubscribe();
      clearTimeout(timer.current);
    };
  }, [everyMs]);
  return version;
}

/** The dependencies that an object waits for. One that is missing, or that the user may not see, is among them. */
export const blockersOf = (item: FleetItem, fleet: Fleet | undefined): string[] =>
  item.reason === 'DependencyNotReady' ? item.dependsOn.filter((key) => !fleet?.get(key)?.ready) : [];
