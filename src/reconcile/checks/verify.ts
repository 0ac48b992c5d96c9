import { redactor } from '../../masking/masks.ts';
import { type BlobRef, fromPrivateBlob } from '../../model/records/blobs.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import { asArgument } from '../../plan/describe.ts';
import { type RequiredCheck, resultFields } from '../../plan/verification.ts';
import type { Observed } from '../observe.ts';
import type { Records } from '../ports.ts';

/** Makes the check, and returns the ledger with its result. */
export async function verify(
  records: Records,
  { facts, inputs }: Observed,
  { kind, subject }: RequiredCheck,
): Promise<Ledger> {
  const { object, ledger } = facts;
  const read = async (ref: BlobRef | undefined) => ref && (await records.readBlob(object, ref));
  const stored = await read(kind === 'webhooks' ? ledger.run?.plan?.payload : ledger.outputs?.blob);
  let fault: string | undefined = `What was stored for the check is gone. Run: nigari replan ${asArgument(object)}`;
  if (stored && kind === 'webhooks')
    fault = await (await import('./webhooks.ts')).runWebhooks(object, stored.toString());
  else if (stored)
    fault = await (await import('./health-checks.ts')).runHealthChecks(object.spec, fromPrivateBlob(stored));

  // A webhook's reply may quote the plan, which holds present and earlier secrets in clear.
  const masks = await read(ledger.masks);
  const redact = redactor([
    ...(inputs?.job.secrets ?? []),
    ...(inputs?.phases?.plan?.secrets ?? []),
    ...(masks ? fromPrivateBlob<string[]>(masks) : []),
  ]);
  const message = fault && redact(fault).slice(0, 4000);
  return { ...ledger, [resultFields[kind]]: { subject, passed: !fault, message, at: Date.now(), job: ledger.jobs } };
}
