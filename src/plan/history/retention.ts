// Which runs history keeps. Applies and the other runs are counted apart, so that no number of plans pushes an apply out.
import type { Run } from '../../model/records/run.ts';

export interface Retention {
  /** How many runs that began an apply are kept. Repeats of one failure count once. */
  applies: number;
  others: number;
  /** No apply may go for now, since the archive may lack some. */
  holdsApplies?: boolean;
}

/** An apply that fails before it begins leaves its run waiting, so a failed run with a plan has begun one. */
export const beganApply = ({ result, plan }: Run): boolean =>
  result === 'applied' || result === 'applying' || (result === 'failed' && plan !== undefined);

export const endedApply = (run: Run): boolean => beganApply(run) && run.result !== 'applying';

/** Whether `run` is an earlier one of the failed applies that `later` stands for. */
export const isRepeatedBy = (run: Run, later: Run): boolean =>
  run.result === 'failed' &&
  beganApply(run) &&
  beganApply(later) &&
  run.number < later.number &&
  run.number >= (later.repeats?.firstRun ?? later.number);

/** The runs that have a place of their own. Both lists are newest first. */
export function placesOf(runs: Run[]): Run[] {
  let lastApply: Run | undefined;
  return runs.filter((run) => {
    if (lastApply && isRepeatedBy(run, lastApply)) return false;
    if (beganApply(run)) lastApply = run;
    return true;
  });
}

/** The runs of `history` that can go. `latest` is the ledger's own, and takes a place too. */
export function expiredRuns(latest: Run | undefined, history: Run[], retention: Retention): Run[] {
  if (!latest) return [];
  // A higher number is of an earlier object of the name, whose ledger may yet be restored.
  const earlier = history.filter(({ number }) => number < latest.number).sort((a, b) => b.number - a.number);
  const places = placesOf([latest, ...earlier]);
  const applies = places.filter(beganApply).slice(0, retention.applies);
  const others = places.filter((run) => !beganApply(run)).slice(0, retention.others);
  // The first of a repeated failure stays with the last: its log is the one that shows how the trouble began.
  const kept = new Set([...applies, ...others].flatMap(({ number, repeats }) => [number, repeats?.firstRun]));
  return earlier.filter((run) => !kept.has(run.number) && !(retention.holdsApplies && beganApply(run)));
}

/** How many of an object's runs none of these places stands for. Runs are numbered from 1, with no gaps. */
export function omittedFrom(places: Run[]): number {
  const runsIn = (run: Run) => (beganApply(run) ? (run.repeats?.count ?? 1) : 1);
  return Math.max((places[0]?.number ?? 0) - places.reduce((sum, run) => sum + runsIn(run), 0), 0);
}

/** Whether an object may have had applies before the oldest of these runs that began one. */
export function mayLackApplies(runs: Run[], hasApplied: boolean): boolean {
  const oldest = runs.findLast(beganApply);
  if (!oldest) return hasApplied && (!runs.length || omittedFrom(runs) > 0);
  const before = runs.filter(({ number }) => number < oldest.number).length;
  return !oldest.apply?.first && before < oldest.number - 1;
}
