// Finds the outputs that are stored as plain, and that the current inputs make sensitive. It takes no plan, so it works
// for an object that is blocked, suspended or busy too.

import { LRUCache } from 'lru-cache';
import { masksFor } from '../masking/masks.ts';
import { holdsSecret } from '../masking/values.ts';
import type { Outputs } from '../model/job.ts';
import type { Terraform } from '../model/objects.ts';
import { type BlobRef, fromPrivateBlob } from '../model/records/blobs.ts';
import type { Ledger } from '../model/records/ledger.ts';
import { atMost } from '../support/cache.ts';
import { sha256 } from '../support/hash.ts';
import { parseJson } from '../support/json.ts';
import type { Inputs } from './inputs/inputs.ts';
import type { Home } from './ports.ts';

/** By a hash of the stored outputs, the marks and the secrets, so that the outputs are not read for each decision. */
const findings = new LRUCache<string, string[]>(atMost(20_000));

function turnedAmong(outputs: Outputs, marked: string[], secrets: string[]): string[] {
  // Only a runner can tell whether a key is a name in the code.
  const masks = masksFor(secrets, () => true);
  return Object.entries(outputs).flatMap(([name, { value, sensitive }]) =>
    !sensitive && (marked.includes(name) || holdsSecret(parseJson(value), masks)) ? name : [],
  );
}

export async function observeSensitiveOutputs(
  { records }: Home,
  object: Terraform,
  ledger: Ledger,
  { sensitiveOutputs: marked = [], ready }: Inputs,
): Promise<string[] | undefined> {
  const secrets = ready?.job.secrets ?? [];
  if (!marked.length && !secrets.length) return undefined;

  async function turnedIn(blob: BlobRef | undefined): Promise<string[]> {
    if (!blob) return [];
    const key = sha256(JSON.stringify([blob.hash, marked, secrets]));
    const known = findings.get(key);
    if (known) return known;
    const stored = await records.readBlob(object, blob);
    if (!stored) return [];
    const turned = turnedAmong(fromPrivateBlob(stored), marked, secrets);
    findings.set(key, turned);
    return turned;
  }
  const names = [...(await turnedIn(ledger.outputs?.blob)), ...(await turnedIn(ledger.stateOutputs?.blob))];
  return names.length ? names : undefined;
}
