import type { Terraform } from '../../model/objects.ts';
import { type Conflict, type Ledger, pendingRun } from '../../model/records.ts';

export function definedTwice({ definedTwice: found = [] }: Terraform, ledger: Ledger): Conflict[] {
  const open = pendingRun(ledger) ? found.filter(({ message }) => !ledger.accepted?.includes(message)) : [];
  return open.map((conflict) => ({ kind: 'defined-twice', ...conflict }));
}
