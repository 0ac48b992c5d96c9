// A reader approves what they have read, so the plan on screen is replaced only when they ask for that.
import { useState } from 'preact/hooks';
import type { Plan } from '../../src/server/api/schemas.ts';

/** A preview has no ID, and cannot be approved. Its commit says what it is a plan of. */
export const identityOf = ({ id, state, revision }: Plan): string | undefined =>
  id ?? (state === 'preview' ? revision : undefined);

export function usePinned(latest: Plan) {
  const [pin, setPin] = useState({ plan: latest, wasApprovable: false });
  const pinned = identityOf(pin.plan);
  // News of the same plan, such as that it has been applied, is taken in.
  if (pinned === undefined || pinned === identityOf(latest)) pin.plan = latest;
  pin.wasApprovable ||= pin.plan.approvable;
  return { ...pin, outdated: pin.plan !== latest, showLatest: () => setPin({ plan: latest, wasApprovable: false }) };
}
