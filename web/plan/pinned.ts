// A reader approves what they have read, so the plan on screen is replaced only when they ask for that.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Plan } from '../../src/server/api/schemas.ts';
import { setParams } from '../lib/router.ts';

/** A pull request's preview has no ID. Its commit says what it is a plan of. */
export const identityOf = ({ id, state, revision }: Plan): string | undefined =>
  id ?? (state === 'preview' ? revision : undefined);

export function usePinned(latest: Plan) {
  const [pin, setPin] = useState({ plan: latest });
  const pinned = identityOf(pin.plan);
  // News of the same plan, such as that it has been applied, is taken in.
  if (pinned === undefined || pinned === identityOf(latest)) pin.plan = latest;
  const shown = identityOf(pin.plan);

  // A filter that was typed for another plan would hide changes of this one.
  const filtered = useRef(shown);
  useLayoutEffect(() => {
    if (filtered.current !== shown) setParams({ q: '', action: '' });
    filtered.current = shown;
  }, [shown]);

  return { plan: pin.plan, outdated: pin.plan !== latest, showLatest: () => setPin({ plan: latest }) };
}
