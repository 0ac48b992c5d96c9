// A preview runs in its object's working path, so the two take turns. The object's own work always goes first.

import type { JobResult } from '../model/job.ts';
import { type Claim, type Ledger, ownLedger, previewOf, withPreview } from '../model/records/ledger.ts';
import type { Preview, PreviewRequest } from '../model/records/previews.ts';
import { downstream } from '../model/records/previews.ts';
import type { Facts, WantedPreview } from './facts.ts';

export function isPreviewed(ledger: Ledger, { pull, key }: PreviewRequest): boolean {
  const preview = previewOf(ledger, pull);
  return preview?.key === key && !preview.again;
}

export function nextPreview({ object, ledger, previews }: Facts): WantedPreview | undefined {
  if (object.spec.suspend || object.deletion) return undefined;
  return previews?.find(({ request }) => !isPreviewed(ledger, request));
}

/** Whether the running preview is of a commit or of inputs that have been replaced, or of a closed pull request. */
export function isOutdated({ ledger: { claim }, previews, downstream: fact }: Facts): boolean {
  const key = claim?.preview?.key;
  if (claim?.preview?.pull === downstream) return fact?.state !== 'wanted' || fact.request.key !== key;
  return previews !== undefined && !previews.some(({ request }) => request.key === key);
}

export const withoutPreviews = (facts: Facts): Facts => ({
  ...facts,
  previews: undefined,
  ...(facts.ledger.claim?.preview ? { ledger: ownLedger(facts.ledger), job: undefined } : {}),
});

export function recordPreview(before: Ledger, claim: Claim, request: PreviewRequest, result: JobResult): Ledger {
  const { outcome, finishedAt: at } = result;
  const ledger = { ...before, claim: undefined, ...(result.outputs && !before.outputs && { outputs: result.outputs }) };
  // It was cancelled in favour of other work, and is made again if it is still wanted.
  if (outcome.type === 'failed' && outcome.reason === 'Cancelled') return ledger;
  const earlier = previewOf(ledger, request.pull);
  const preview: Preview = { ...request, fingerprint: claim.stamp.fingerprint, job: claim.id, at };
  if (request.pull === downstream) preview.parts = claim.stamp.parts;
  if (outcome.type === 'previewed') {
    const { type, ...found } = outcome;
    Object.assign(preview, found);
    // A runner of an earlier release has planned with stand-ins for values, or with the current outputs.
    if (request.open && !found.certainty) {
      const reason = 'Its runner cannot plan with planned outputs. The image needs a newer nigari.';
      Object.assign(preview, { plan: undefined, certainty: 'deferred', reason });
    }
  } else if (outcome.type === 'failed') {
    preview.error = outcome.message.slice(0, 2000);
    preview.again = (outcome.reason === 'RunnerLost' && earlier?.key !== request.key) || undefined;
  }
  return withPreview(ledger, request.pull, preview);
}
