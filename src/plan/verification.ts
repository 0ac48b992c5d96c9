// Checks that the controller makes over the network: webhooks on a plan, and health checks after an apply.

import type { Verification } from '../model/records/ledger.ts';
import { webhooksOf } from '../model/spec.ts';
import { sha256 } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';
import type { Facts } from './facts.ts';

export type VerificationKind = 'webhooks' | 'health';

/** Where the ledger keeps the result of each kind. */
export const resultFields = { webhooks: 'review', health: 'health' } as const;

export interface RequiredCheck {
  kind: VerificationKind;
  /** Names what is checked, and by which checks. */
  subject: string;
  /** Absent until it has been checked. */
  result?: Verification;
}

export function required(
  kind: VerificationKind,
  { object: { spec }, ledger }: Pick<Facts, 'object' | 'ledger'>,
): RequiredCheck | undefined {
  const checks = kind === 'webhooks' ? webhooksOf(spec) : (spec.healthChecks ?? []);
  const appliedPlan = ledger.baseline?.stamp.destroy ? undefined : ledger.lastApply?.planId;
  const planId = kind === 'webhooks' ? ledger.run?.plan?.id : appliedPlan;
  if (!checks.length || !planId) return undefined;
  // A webhook may judge the spec too, but approving a plan must not have the webhooks asked again.
  const subject = sha256(
    canonicalJson([planId, kind === 'webhooks' ? { ...spec, approvePlan: undefined, suspend: undefined } : checks]),
  );
  const result = ledger[resultFields[kind]];
  return { kind, subject, result: result?.subject === subject ? result : undefined };
}

/** The check that has not passed, if there is one. */
export function outstanding(
  kind: VerificationKind,
  facts: Pick<Facts, 'object' | 'ledger'>,
): RequiredCheck | undefined {
  const check = required(kind, facts);
  return check?.result?.passed ? undefined : check;
}
