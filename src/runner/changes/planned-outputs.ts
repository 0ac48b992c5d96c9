// The outputs that a plan will leave, for the previews of its dependants.

import { marked } from '../../engine/formats/attributes.ts';
import type { PlanContent } from '../../engine/formats/plan-json.ts';
import type { PlannedOutput, PlannedOutputs, UnknownMask } from '../../model/planned.ts';
import { toPrivateBlob } from '../../model/records/blobs.ts';
import type { OutputChanges } from '../../model/records/plan.ts';
import { filled, hasUnknown } from '../../plan/downstream/stand-ins.ts';
import { toJson } from '../../support/json.ts';
import { holdsSecret } from '../output/outputs.ts';
import type { Services } from '../services.ts';

export const changesOutputs = ({ changes }: PlanContent): boolean => changes.some(({ action }) => action === 'output');

/** State holds no output whose value is null. */
const isGone = ({ change }: PlanContent['outputs'][number]) =>
  change.actions[0] === 'delete' || (!hasUnknown(change.after_unknown) && (change.after ?? null) === null);

export async function savePlannedOutputs(services: Services, { outputs }: PlanContent): Promise<OutputChanges> {
  const masks = services.output.masks();
  const planned = outputs
    .filter((output) => !isGone(output))
    .map(
      ({ name, type, sensitive, change: { after, after_unknown: mask, after_sensitive } }): [string, PlannedOutput] => [
        name,
        {
          value: toJson(filled(after, mask, null)),
          type: toJson(type ?? (typeof after === 'string' ? 'string' : 'dynamic')),
          // As for the outputs after the apply.
          sensitive: Boolean(sensitive) || marked(after_sensitive) || holdsSecret(after, masks),
          unknown: hasUnknown(mask) ? (mask as UnknownMask) : undefined,
        },
      ],
    );
  const removed = outputs.flatMap((output) =>
    isGone(output) && (output.change.before ?? null) !== null ? output.name : [],
  );
  return storePlanned(services, Object.fromEntries(planned), removed);
}

export const storePlanned = async (
  { job, host }: Services,
  outputs: PlannedOutputs,
  removed: string[] = [],
): Promise<OutputChanges> => ({
  blob: await host.blobs.put('planned', toPrivateBlob(job.salt, outputs)),
  removed: removed.length ? removed.slice(0, 200) : undefined,
});
