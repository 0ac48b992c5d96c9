// The outputs that a plan will leave, for the previews of its dependants.

import type { Change } from '../../engine/formats/attributes.ts';
import type { PlanContent } from '../../engine/formats/plan-json.ts';
import { holdsSecret } from '../../masking/values.ts';
import type { PlannedBlob, PlannedOutput, UnknownMask } from '../../model/inputs/planned.ts';
import { toPrivateBlob } from '../../model/records/blobs.ts';
import type { OutputChanges } from '../../model/records/plan.ts';
import { filled } from '../../plan/downstream/stand-ins.ts';
import { isMarked, leavesOf, toJson } from '../../support/json.ts';
import type { Services } from '../services.ts';

export const changesOutputs = ({ changes }: PlanContent): boolean => changes.some(({ action }) => action === 'output');

/** State holds no output whose value is null. */
const isGone = ({ change }: PlanContent['outputs'][number]) =>
  change.actions[0] === 'delete' || (!isMarked(change.after_unknown) && (change.after ?? null) === null);

export async function savePlannedOutputs(services: Services, { outputs }: PlanContent): Promise<OutputChanges> {
  const masks = services.output.masks();
  // As for the outputs after an apply, one that holds a secret is sensitive.
  const wasSensitive = ({ before, before_sensitive }: Change) =>
    isMarked(before_sensitive) || holdsSecret(before, masks);
  const planned = outputs
    .filter((output) => !isGone(output))
    .map(({ name, type, sensitive, change }): [string, PlannedOutput] => {
      const { after, after_unknown: mask, after_sensitive } = change;
      const unknown = isMarked(mask) ? (mask as UnknownMask) : undefined;
      const isSensitive =
        sensitive || isMarked(after_sensitive) || holdsSecret(after, masks) || (unknown && wasSensitive(change));
      return [
        name,
        {
          value: toJson(filled(after, mask, null)),
          type: toJson(type ?? (typeof after === 'string' ? 'string' : 'dynamic')),
          sensitive: Boolean(isSensitive),
          unknown,
        },
      ];
    });
  const replaced = outputs.flatMap(({ change }) =>
    change.actions[0] !== 'no-op' && wasSensitive(change) ? leavesOf(change.before) : [],
  );
  const removed = outputs.flatMap((output) =>
    isGone(output) && (output.change.before ?? null) !== null ? output.name : [],
  );
  return storePlanned(services, { outputs: Object.fromEntries(planned), replaced }, removed);
}

export const storePlanned = async (
  { job, host }: Services,
  content: PlannedBlob,
  removed: string[] = [],
): Promise<OutputChanges> => ({
  blob: await host.blobs.put('planned', toPrivateBlob(job.salt, content)),
  destroys: (job.inputs.destroy && !job.inputs.targets) || undefined,
  removed: removed.length ? removed.slice(0, 200) : undefined,
});
