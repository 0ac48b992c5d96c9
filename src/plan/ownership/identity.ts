// Tells when two entries in two states are one resource.

import type { IndexedResource } from '../../model/records/resources.ts';
import { sha256 } from '../../support/hash.ts';

/** Their IDs are random, or a hash of what the resource holds, and name nothing outside its state. */
const madeUp = new Set([
  ...['random', 'null', 'terraform', 'time', 'tls', 'local', 'archive', 'external', 'template', 'cloudinit'],
  ...['http', 'shell', 'htpasswd', 'ct', 'ignition'],
]);

/** Some providers give every resource of a type the same ID. */
const isPlaceholder = (id: string) => /^(|-|0|id|none|null|static|placeholder)$/i.test(id);

/** These forms name their account, subscription or project, or are drawn from one pool for all. */
const uniqueForms = [
  /^arn:[\w-]+:/,
  /^\/subscriptions\/[0-9a-f-]{36}(\/|$)/i,
  /^(https:\/\/[\w.-]+\.googleapis\.com\/.*)?(projects|organizations|folders|billingAccounts)\/[^/]+\/./,
  /^ocid1\./,
  /^crn:v1:/,
];

export interface Identity {
  hash: string;
  /** It is unique beyond one account. */
  unique: boolean;
}

const hashLength = 12;

/** The ledger holds them all, and has to fit in one Kubernetes object. */
const identityLimit = 20_000;

export function identityOf([, type, provider, id, arn]: IndexedResource): Identity | undefined {
  const name = arn || id;
  if (!provider || madeUp.has(provider.slice(provider.lastIndexOf('/') + 1)) || isPlaceholder(name)) return undefined;
  // Azure takes its IDs in any case.
  const normal = /^\/subscriptions\//i.test(name) ? name.toLowerCase() : name;
  const hash = sha256([provider.replace(/^opentofu\//, 'hashicorp/'), type, normal].join('\n')).slice(0, hashLength);
  return { hash, unique: uniqueForms.some((form) => form.test(name)) };
}

/** For the ledger. Past the limit, unique ones go first. */
export function packIdentities(resources: IndexedResource[]): string {
  const all = resources.flatMap((resource) => identityOf(resource) ?? []);
  const hashes = new Set(all.toSorted((a, b) => Number(b.unique) - Number(a.unique)).map(({ hash }) => hash));
  return [...hashes].slice(0, identityLimit).sort().join('');
}

/** As numbers, which take less room in a table or a map. */
export const unpackIdentities = (packed = ''): number[] =>
  (packed.match(new RegExp(`[0-9a-f]{${hashLength}}`, 'g')) ?? [])
    .slice(0, identityLimit)
    .map((hash) => Number.parseInt(hash, 16));
