// Tells a failed apply that only repeats the one before it from one that history has to keep by itself.
import type { Repeats } from '../../model/records/attribution.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import type { Run } from '../../model/records/run.ts';
import { sha256 } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';

const times = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?|\b(\d+(\.\d+)?(ms|s|m|h))+\b/g;
const ephemeralPorts = /:\d{5}\b/g;
/** A long word with several digits, as request IDs and generated names are. */
const isIdentifier = (word: string): boolean => word.length >= 8 && /\d.*\d/.test(word);

/** An error without what differs each time that it happens. Resources are applied in parallel, so order is such a thing. */
export const gistOf = (message: string): string =>
  message
    .replace(times, '#')
    .replace(ephemeralPorts, ':#')
    .replace(/[A-Za-z0-9+/=-]+/g, (word) => (isIdentifier(word) ? '#' : word))
    .split('\n')
    .sort()
    .join('\n');

/**
 * Equal for two failed applies of which one can stand for the other. If an apply got anything done, the next plan has
 * other changes, and so another key. There is none for a run that a person had a hand in.
 */
function keyOf({ plan, stamp, error, approval, approvals, cancelled }: Run): string | undefined {
  const unattended = (approval?.via === 'auto' || approval?.via === 'merge') && !approvals?.length && !cancelled;
  if (!plan || !error || !unattended) return undefined;
  const { counts, changes } = plan.summary;
  return sha256(
    canonicalJson([
      stamp.fingerprint,
      counts,
      changes,
      plan.scope ?? '',
      approval,
      error.reason,
      gistOf(error.message),
    ]),
  ).slice(0, 16);
}

/** The ledger's run and streak after an apply that began and failed. */
export function afterFailedApply({ streak }: Ledger, run: Run): Pick<Ledger, 'run' | 'streak'> {
  const key = keyOf(run);
  if (!key) return { run, streak: undefined };
  if (key !== streak?.key) return { run, streak: { key, count: 1, firstRun: run.number, firstAt: run.startedAt } };
  const repeats = { count: streak.count + 1, firstRun: streak.firstRun, firstAt: streak.firstAt };
  return { run: { ...run, repeats }, streak: { key, ...repeats } };
}

/** For a failure to plan, whose retries share one run. */
export const oneMoreTry = ({ number, startedAt, repeats }: Run): Repeats => ({
  count: (repeats?.count ?? 1) + 1,
  firstRun: number,
  firstAt: startedAt,
});
