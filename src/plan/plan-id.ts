import type { Ledger } from '../model/records/ledger.ts';
import type { PartialScope, StateVersion } from '../model/records/plan.ts';
import { keyedHash } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';

/** Longer than upstream's ten digits, so that one form is never taken for the other. */
const digestLength = 16;
const idPattern = new RegExp(`^plan-.+-([0-9a-f]{${digestLength}})$`);

/** The key for the IDs of plans with these inputs, after the last apply. */
export const idKeyFor = (key: string, fingerprint: string, ledger: Ledger, partial?: PartialScope): string =>
  keyedHash(key, 'plan', fingerprint, predecessorIn(ledger), ...(partial ? [canonicalJson(partial)] : []));

/** What keeps an approval that has been used from approving an equal plan again. */
export const predecessorIn = ({ lastAttempt, precededBy }: Ledger): string => precededBy ?? lastAttempt?.planId ?? '';

export const planId = (ref: string, idKey: string, changes: string, state: StateVersion): string =>
  `plan-${ref}-${keyedHash(idKey, changes, state.lineage, state.serial).slice(0, digestLength)}`;

/** Whether it has nigari's form, and not tofu-controller's. */
export const isOwnPlanId = (id: string): boolean => idPattern.test(id);

/** Whether two IDs name one plan. The ref is a label: a new tag on the same files does not make a new plan. */
export function samePlan(a: string, b: string): boolean {
  const digest = idPattern.exec(a)?.[1];
  return digest !== undefined && digest === idPattern.exec(b)?.[1];
}

/** Reads `main@sha1:<hex>`, `sha1:<hex>` and the old `main/<hex>`. */
function parseRevision(revision: string): { ref?: string; hash: string } {
  const [, ref, hash = revision] = /^(?:(.+)[@/])?(?:[a-z0-9]+:)?([0-9a-f]+)$/.exec(revision) ?? [];
  return { ref, hash };
}

export const refOf = (revision: string): string => parseRevision(revision).ref ?? 'pinned';

/** The ID that tofu-controller gives to every plan of a revision. */
export function upstreamPlanId(revision: string): string {
  const { ref, hash } = parseRevision(revision);
  return ref ? `plan-${ref}-${hash.slice(0, 10)}` : `plan-${revision.slice(0, 10)}`;
}
