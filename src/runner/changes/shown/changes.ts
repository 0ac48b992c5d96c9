// A plan by resource and attribute, with nothing secret left in it.
import { type PlannedChange, replacementOf } from '../../../engine/formats/plan-json.ts';
import { type Masks, type Redact, redactAddress } from '../../../masking/masks.ts';
import type { ShownChange } from '../../../model/changes.ts';
import type { ListedChange } from '../../../model/records/plan.ts';
import { destroysImport, importWarning } from '../../../plan/describe.ts';
import { attributeShower } from './attributes.ts';
import { maskedJson, shownValue } from './values.ts';

const longestImportId = 4000;

const reasons: Record<string, string> = {
  replace_because_tainted: 'It is tainted.',
  replace_by_request: 'Its replacement was asked for.',
  replace_by_triggers: 'Something in its replace_triggered_by has changed.',
  delete_because_no_resource_config: 'It is no longer in the code.',
  delete_because_no_module: 'Its module is no longer in the code.',
  delete_because_wrong_repetition: 'Its count or for_each has been added or removed.',
  delete_because_count_index: 'Its index is past count.',
  delete_because_each_key: 'Its key is no longer in for_each.',
  delete_because_no_move_target: 'It was moved to an address that is not in the code.',
};

const events: Record<string, string> = { Create: 'created', Update: 'updated', Destroy: 'destroyed' };

function reasonOf({ action, reason, deposed, trigger }: PlannedChange, redact: Redact): string | undefined {
  if (action === 'forget') return 'It is taken out of state, and is not destroyed.';
  if (deposed) return 'It is left over from a replacement that failed halfway. The live object is not meant.';
  if (!trigger?.triggering_resource_address)
    return reason && Object.hasOwn(reasons, reason) ? reasons[reason] : undefined;
  const resource = redactAddress(trigger.triggering_resource_address, redact);
  const [, when, event = ''] = /^(Before|After)([A-Z]\w+)$/.exec(trigger.action_trigger_event ?? '') ?? [];
  return when && events[event] ? `${when} ${resource} is ${events[event]}.` : `It is triggered by ${resource}.`;
}

export const listedChange = (
  { action, address, deposed, movedFrom, change }: PlannedChange,
  redact: Redact,
): ListedChange => ({
  action,
  address: redactAddress(address, redact),
  deposed,
  replacement: replacementOf(change),
  imported: change.importing ? true : undefined,
  movedFrom: movedFrom && redactAddress(movedFrom, redact),
});

export function shownChanges(changes: PlannedChange[], masks: Masks): ShownChange[] {
  const attributesOf = attributeShower(masks);
  return changes.map((planned) => {
    const listed = listedChange(planned, masks.text);
    const { hiding, ...attributes } = attributesOf(planned);
    const { id, identity } = planned.change.importing ?? {};
    const shown = (value: unknown) =>
      value ? shownValue(maskedJson({ path: [], value }, hiding), longestImportId) : undefined;
    return {
      ...listed,
      importId: shown(id),
      importIdentity: shown(identity),
      reason: reasonOf(planned, masks.text),
      warning: destroysImport(listed) ? importWarning : undefined,
      ...attributes,
    };
  });
}
