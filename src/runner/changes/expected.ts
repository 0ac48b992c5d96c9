// Keeps a preview's changes, and compares the real plan with them.

import type { PlanContent } from '../../engine/formats/plan-json.ts';
import type { PlanJob } from '../../model/job.ts';
import { type BlobRef, fromPrivateBlob, toPrivateBlob } from '../../model/records/blobs.ts';
import type { Comparison } from '../../model/records/previews.ts';
import { beyondPreview, type ComparedChange } from '../../plan/downstream/compare.ts';
import { canonicalJson, parseBulkJson, toJson } from '../../support/json.ts';
import type { Services } from '../services.ts';

/** They are part of a run and of its status, which have to fit in one Kubernetes object. */
const limits = { count: 10, length: 300 };

/** A data source that a `check` block reads again changes nothing. */
function comparedIn(content: PlanContent | undefined): ComparedChange[] {
  const changes = (content?.changes ?? [])
    .filter(({ reason }) => reason !== 'read_because_check_nested')
    .map(({ address, deposed, movedFrom, change: { actions, importing, before, after, after_unknown: unknown } }) => ({
      address,
      deposed,
      movedFrom,
      actions,
      importing,
      before,
      after,
      unknown,
    }));
  const invoked = content?.invocations.map(canonicalJson).sort() ?? [];
  return invoked.length
    ? [...changes, { address: 'The list of actions', actions: ['invoke'], after: invoked }]
    : changes;
}

/** As JSON text, so that large numbers stay whole. */
export const saveExpected = ({ job, host }: Services, content: PlanContent | undefined): Promise<BlobRef> =>
  host.blobs.put('expected', toPrivateBlob(job.salt, toJson(comparedIn(content))));

export async function compareWithPreviews(
  { job, host, output }: Services<PlanJob>,
  content: PlanContent,
): Promise<Comparison[] | undefined> {
  if (!job.compareWith?.length) return undefined;
  const real = comparedIn(content);
  const found: Comparison[] = [];
  for (const ref of job.compareWith) {
    const stored = await host.blobs.get(ref);
    const all = stored
      ? beyondPreview(real, parseBulkJson(fromPrivateBlob(stored)) as ComparedChange[])
      : ['The stored preview is gone'];
    const listed = all.slice(0, limits.count).map((text) => output.redact(text).slice(0, limits.length));
    const more = all.length > listed.length ? [`${all.length - listed.length} more differences`] : [];
    found.push({ expected: ref.hash, differences: [...listed, ...more] });
  }
  return found;
}
