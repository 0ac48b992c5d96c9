import type { NextWindow } from '../../model/status.ts';
import { optionalTimestamp, zonedTime } from '../../support/time.ts';
import type { Closed } from '../guardrails/windows.ts';

export const nextWindowOf = ({ until, timeZone }: Closed): NextWindow => ({
  opensAt: optionalTimestamp(until),
  timeZone,
});

export function describeNextWindow({ opensAt, timeZone = 'UTC' }: NextWindow): string {
  if (!opensAt) return "The next one opens never: its own and the operator's do not meet.";
  return `The next one opens at ${opensAt} (${zonedTime(Date.parse(opensAt), timeZone)}).`;
}
