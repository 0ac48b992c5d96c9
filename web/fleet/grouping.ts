// The ways in which the fleet can be grouped.

import type { Member } from '../lib/fleet.ts';
import { number } from '../lib/format.ts';
import { compareNames, type Look, lookOf } from '../lib/standing.ts';

export interface Heading {
  group: string;
  members: Member[];
}

export type Row = Member | Heading;

/** The folder that holds the module's folder. */
function parentOf({ path = '' }: Member): string {
  const folders = path.split('/').filter((folder) => folder && folder !== '.');
  return `${folders.slice(0, -1).join('/') || '.'}/`;
}

function groupOf(item: Member, by: string): string | undefined {
  if (by === 'folder') return parentOf(item);
  if (by === 'namespace') return item.namespace;
  if (by === 'set') return item.set && `${item.namespace}/${item.set}`;
  const label = by.replace(/^label:/, '');
  return item.labels && Object.hasOwn(item.labels, label) ? `${label}=${item.labels[label]}` : undefined;
}

/** `by` is `folder`, `namespace`, `set` or `label:KEY`. Within a group, the order stays. */
export function rowsOf(items: Member[], by: string): Row[] {
  if (!by) return items;
  const groups = new Map<string | undefined, Member[]>();
  for (const item of items) {
    const group = groupOf(item, by);
    if (!groups.has(group)) groups.set(group, []);
    groups.get(group)?.push(item);
  }
  const rest = by === 'set' ? 'In no set' : 'Without this label';
  return [...groups]
    .sort(([a], [b]) => Number(a === undefined) - Number(b === undefined) || compareNames(a ?? '', b ?? ''))
    .flatMap(([group = rest, members]) => [{ group, members }, ...members]);
}

export const labelKeysOf = (items: Member[]): string[] =>
  [...new Set(items.flatMap(({ labels = {} }) => Object.keys(labels)))].sort(compareNames);

/** How many there are with each badge, as badges. */
export function tallyOf(members: Member[]): Look[] {
  const looks = members.map(lookOf);
  return [...new Map(looks.map((look) => [look.word, look])).values()].map(({ word, tone }) => ({
    tone,
    word: `${number(looks.filter((look) => look.word === word).length)} ${word.toLowerCase()}`,
  }));
}
