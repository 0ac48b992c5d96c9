// What a plan store holds for one object. This is a stored format: later releases must read what this one writes.
import type { Ledger } from './ledger.ts';
import type { PlannedRun } from './run.ts';

export interface StoredPlan {
  format: 1;
  savedAt: number;
  /** It goes into the ID of the next plan. */
  precededBy: string;
  /** Set once a job has set out to apply the plan that `precededBy` names. */
  spentAt?: number;
  waiting?: { run: PlannedRun } & Pick<Ledger, 'versions' | 'warnings' | 'failing' | 'state' | 'strayed' | 'outputs'>;
}

export const storedPlanEnding = '.nigari-plan';

/** A plan store may lie inside a source, and its files are no inputs. */
export const isStoredPlan = (path: string): boolean => /\.nigari-plan(\.altered|\.draft)?$/.test(path);
