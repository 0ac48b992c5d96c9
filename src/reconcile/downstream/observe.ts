// Finds out whether an object whose dependencies wait needs a preview, and with which inputs.

import { planGuardrailsOf } from '../../model/guardrails.ts';
import type { Terraform } from '../../model/objects.ts';
import { type Ledger, pendingRun } from '../../model/records/ledger.ts';
import { downstream } from '../../model/records/previews.ts';
import { referencesOf } from '../../model/spec.ts';
import type { DownstreamFact } from '../../plan/facts.ts';
import { knownState } from '../../plan/state/state-check.ts';
import { sha256 } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import type { Dependencies } from '../graph/dependencies.ts';
import { withPhase } from '../inputs/environment.ts';
import { type Inputs, resolveInputs } from '../inputs/inputs.ts';
import type { Reader } from '../inputs/reader.ts';
import { plannedInputs } from './planned-inputs.ts';
import type { PreviewWork } from './preview-work.ts';

/** `own` are its inputs with the current outputs. */
export async function observeDownstream(
  reader: Reader,
  object: Terraform,
  ledger: Ledger,
  { fact, basis, unsettled, upstream }: Dependencies,
  own: Inputs,
): Promise<{ fact: DownstreamFact; work?: PreviewWork } | undefined> {
  if (basis === undefined) return undefined;
  const deferred = (reason: string) => ({ fact: { basis, state: 'deferred' as const, reason } });
  if (fact.blocked?.failing) return deferred('A dependency has failed.');
  if (unsettled) return { fact: { basis, state: 'planning' } };
  const found = await plannedInputs(reader, object, upstream, async (overlaid) =>
    upstream && mayReadOutputs(object, own) ? resolveInputs(overlaid, object, [], ledger) : own,
  );
  if (found.type === 'fetching') return { fact: { basis, state: 'planning' } };
  if (found.type === 'deferred') return deferred(found.reason);
  if (found.type === 'failed') return deferred(`Its inputs will not resolve. ${found.message}`);
  const { stamp, ready, open, mayReadMore } = found;
  const isInForce = stamp.fingerprint === ledger.baseline?.stamp.fingerprint && !ledger.disturbed && !ledger.incomplete;
  if (isInForce && !mayReadMore && !pendingRun(ledger)) return { fact: { basis, state: 'unaffected' } };
  if (object.spec.suspend) return deferred('It is suspended.');
  // It is made again when one of these changes.
  const key = sha256(
    canonicalJson([
      stamp.fingerprint,
      ready.job.planned?.dependencies.map(({ name, location, outputs }) => [name, location, Boolean(outputs)]),
      ledger.lastAttempt?.planId,
      knownState(ledger)?.serial,
      mayReadMore && upstream?.key,
      planGuardrailsOf(object)?.key,
      object.requests.reconcile,
    ]),
  ).slice(0, 24);
  const request = { pull: downstream, commit: stamp.revision, key, open };
  const work = { request, stamp, inputs: withPhase(ready.job, ready.phases?.plan), widen: ready.widen };
  return { fact: { basis, state: 'wanted', request, stamp }, work };
}

/** An object that cannot read another's outputs need not have its inputs resolved a second time. */
const mayReadOutputs = (object: Terraform, { ready }: Inputs): boolean =>
  !ready ||
  Boolean(ready.job.terragrunt || ready.module?.remoteOutputs) ||
  referencesOf(object).some(({ kind }) => kind === 'Secret');
