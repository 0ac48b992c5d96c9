// An output that turns sensitive is hidden at once, and one that ceases to be is shown only once state says so.

import { everyOutput, type Outputs } from '../../model/job.ts';
import type { Claim, Ledger } from '../../model/records/ledger.ts';

type Hiding = Pick<Ledger, 'hiddenOutputs'>;

const orNothing = (names: string[]) => (names.length ? names : undefined);

/** It is the same ledger if all of them are hidden already. */
export function withHidden(ledger: Ledger, names: string[] = []): Ledger {
  const { hiddenOutputs = [] } = ledger;
  if (names.every((name) => hiddenOutputs.includes(name))) return ledger;
  return { ...ledger, hiddenOutputs: [...new Set([...hiddenOutputs, ...names])].sort() };
}

/** The hidden outputs that a job which starts now may show again. `sensitive` are those that its inputs still mark. */
export const mayShowAgain = ({ hiddenOutputs = [] }: Hiding, sensitive: string[] = []): string[] | undefined =>
  orNothing(hiddenOutputs.filter((name) => !sensitive.includes(name)));

/** After a job that has left state equal to its code. It knew nothing of what was hidden while it ran. */
export const stillHidden = ({ hiddenOutputs = [] }: Hiding, { unhides = [] }: Claim): string[] | undefined =>
  orNothing(hiddenOutputs.filter((name) => !unhides.includes(name)));

export const isHidden = ({ hiddenOutputs = [] }: Hiding, name: string): boolean =>
  hiddenOutputs.includes(name) || hiddenOutputs.includes(everyOutput);

/** Stored outputs, with those marked as sensitive that have turned so since. */
export const withMarks = (outputs: Outputs, ledger: Hiding): Outputs =>
  Object.fromEntries(
    Object.entries(outputs).map(([name, output]) => [
      name,
      { ...output, sensitive: output.sensitive || isHidden(ledger, name) },
    ]),
  );
