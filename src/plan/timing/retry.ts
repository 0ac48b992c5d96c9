// When a failure is tried again without anybody asking.

import type { Reason } from '../../model/problem.ts';
import type { Ledger, RecordedFailure } from '../../model/records/ledger.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { intervalMs, retriesExhausted, retryDelayMs } from '../../model/spec.ts';
import type { Facts } from '../facts.ts';

/**
 * These tell a person what to do. A retry limit must not replace their message, nor stop the checks that notice the
 * fix.
 */
const holds: Reason[] = ['ResourceLost', 'StateChanged', 'StateNotSaved', 'Cancelled'];

export const gaveUp = (spec: TerraformSpec, { failure, failures }: Ledger): boolean =>
  !(failure && holds.includes(failure.reason)) && retriesExhausted(spec, failures);

/** A spec that sets a retry limit gets its retries, since alerts wait for that limit. */
export const awaitsEdit = (spec: TerraformSpec, { lasting }: RecordedFailure): boolean =>
  Boolean(lasting) && !retriesExhausted(spec, Number.POSITIVE_INFINITY);

/** The time of the next try, if there is to be one. */
export function retryAt(spec: TerraformSpec, ledger: Ledger, failure: RecordedFailure): number | undefined {
  const { reason, kind, at } = failure;
  if (gaveUp(spec, ledger) || awaitsEdit(spec, failure)) return undefined;
  if (reason === 'Cancelled' && kind === 'apply') return undefined;
  const patient = holds.includes(reason) && reason !== 'StateNotSaved';
  return at + (patient ? intervalMs(spec) : retryDelayMs(spec, ledger.failures));
}

/**
 * A first lost runner is no fault of the module. After a lost apply, a plan has to find the lost resources without
 * delay.
 */
export const retriesAtOnce = ({ failures, doubt, lastJob }: Ledger, { reason, kind }: RecordedFailure): boolean =>
  reason === 'RunnerLost' && (failures === 1 || (kind === 'apply' && doubt?.job === lastJob));

/** Ready keeps a failure until its retry has ended, and a runner in place of a lost one can take long to start. */
export const retryNote = ({ claim, failure }: Ledger): string[] =>
  failure?.reason === 'RunnerLost' && claim?.kind === 'plan' && !claim.preview
    ? ['Another runner is planning it again.']
    : [];

/** A credential is no input, but a new one may be the fix. */
export const hasNewCredentials = ({ inputs }: Facts, { credentials, reason }: RecordedFailure): boolean =>
  credentials !== undefined && inputs.state === 'ready' && inputs.credentials !== credentials && reason !== 'Cancelled';
