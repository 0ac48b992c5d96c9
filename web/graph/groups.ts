// Which objects to draw together. Layout takes more than linear time, and nobody reads a drawing of thousands.

import { keyOf } from '../../src/model/objects.ts';
import type { FleetItem } from '../../src/server/api/schemas.ts';
import type { Fleet } from '../lib/fleet.ts';
import { byUrgency } from '../lib/standing.ts';

const nodeLimit = 60;

export interface Group {
  /** At most `nodeLimit`: those nearest to where the search began. */
  keys: string[];
  total: number;
}

type Next = (key: string) => string[];

function linksOf(fleet: Fleet): { up: Next; down: Next } {
  const dependants = new Map<string, string[]>();
  for (const [key, { dependsOn }] of fleet) {
    for (const needed of dependsOn) {
      if (!dependants.has(needed)) dependants.set(needed, []);
      dependants.get(needed)?.push(key);
    }
  }
  return { up: (key) => fleet.get(key)?.dependsOn ?? [], down: (key) => dependants.get(key) ?? [] };
}

/** Nearest first. */
function reach(start: string, next: Next): string[] {
  const found = new Set([start]);
  for (const key of found) for (const other of next(key)) found.add(other);
  return [...found];
}

export const groupOf = (keys: string[]): Group => ({ keys: keys.slice(0, nodeLimit), total: keys.length });

/** The connected sets that hold one of the wanted objects, with the most urgent object's set first. */
export function groupsOf(fleet: Fleet, wanted: FleetItem[]): Group[] {
  const { up, down } = linksOf(fleet);
  const both: Next = (key) => [...up(key), ...down(key)];
  const seen = new Set<string>();
  return wanted.toSorted(byUrgency).flatMap((item) => {
    if (seen.has(keyOf(item))) return [];
    const keys = reach(keyOf(item), both);
    for (const key of keys) seen.add(key);
    return keys.length > 1 ? groupOf(keys) : [];
  });
}

/** All that an object needs and all that needs it. Where that is too much, each side keeps its nearest. */
export function groupAround(fleet: Fleet, key: string): Group {
  const { up, down } = linksOf(fleet);
  const needed = reach(key, up);
  return groupOf([...new Set([...needed.slice(0, nodeLimit / 2), ...reach(key, down), ...needed])]);
}
