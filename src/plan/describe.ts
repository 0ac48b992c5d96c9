// Plans and causes in people's words.

import type { GuardrailVerdict } from '../model/guardrails.ts';
import type { ObjectName } from '../model/objects.ts';
import type { Claim, Ledger } from '../model/records/ledger.ts';
import type { Cause, ChangeAction, PartialScope, PlanSummary } from '../model/records/plan.ts';
import { downstream } from '../model/records/previews.ts';
import type { TerraformSpec } from '../model/schema/terraform.ts';
import { mockVerdict } from '../model/terragrunt.ts';

/** From the most to the least alarming. */
export const actionWords: Record<ChangeAction, string> = {
  delete: 'to destroy',
  replace: 'to replace',
  forget: 'to forget',
  update: 'to change',
  create: 'to add',
  import: 'to import',
  move: 'to move',
  read: 'to read',
  output: 'in outputs',
};

export const actionOrder = Object.keys(actionWords) as ChangeAction[];

export const describeCounts = ({ counts }: PlanSummary): string =>
  actionOrder.flatMap((action) => (counts[action] ? `${counts[action]} ${actionWords[action]}` : [])).join(', ') ||
  'changes to state only';

export const destructiveCount = ({ summary }: { summary?: PlanSummary }): number =>
  (summary?.counts.delete ?? 0) + (summary?.counts.replace ?? 0);

export function listSome(items: string[], shown: number, total = items.length): string {
  const listed = items.slice(0, shown);
  return listed.join(', ') + (total > listed.length ? ` and ${total - listed.length} more` : '');
}

export function describeChanges(summary: PlanSummary): string {
  const total = Object.values(summary.counts).reduce((sum, count) => sum + count, 0);
  const changes = summary.changes.map(({ address, action }) => `${address} (${action})`);
  return listSome(changes, 5, total) || describeCounts(summary);
}

export function describeCause({ kind, changed }: Cause): string {
  switch (kind) {
    case 'first':
      return 'first plan';
    case 'inputs':
      return `changed: ${listSome(changed, 8)}`;
    case 'drift':
      return 'drift';
    case 'retry':
      return 'what a failed apply left undone';
    case 'partial':
      return 'partial, on request';
    case 'rest':
      return 'what a partial plan left out';
  }
}

export function describeClaim({ kind, cause, stamp, preview }: Claim, { run }: Ledger): string {
  if (preview?.pull === downstream) return 'Previewing with the planned outputs of its dependencies';
  if (preview) return `Planning pull request ${preview.pull} at ${preview.commit.slice(0, 10)}`;
  if (kind === 'state') return 'Working on state';
  if (kind === 'apply') return `Applying ${run?.plan?.id} (approved by ${run?.approval?.by})`;
  return cause.kind === 'drift'
    ? `Checking for drift: ${stamp.revision}`
    : `Planning ${stamp.revision} (${describeCause(cause)})`;
}

/** Hooks and mocks give verdicts too. */
export const isGuardrail = (name: string): boolean => !name.startsWith('hook ') && name !== mockVerdict;

const verdictWords = { deny: 'Denied', hold: 'Held', warn: 'Warned' };

export const describeVerdict = ({ name, action, message }: GuardrailVerdict): string =>
  `${verdictWords[action]} by ${isGuardrail(name) ? 'guardrail ' : ''}${name}: ${message}`;

/** With targets, nothing is known of the rest of the module. */
export const partialNote = ({ targets = [] }: TerraformSpec): string[] =>
  targets.length ? [`Only a part was checked: spec.targets limits plans to ${listSome(targets, 5)}.`] : [];

export function describePartial({ targets, replace }: PartialScope): string {
  const limited = targets.length ? [`is limited to ${listSome(targets, 5)}`] : [];
  const replacing = replace.length ? [`was asked to replace ${listSome(replace, 5)}`] : [];
  return `This partial plan ${[...limited, ...replacing].join(', and ')}.`;
}

/** The end of a command in a message, so that it works as it stands. */
export const namespaceFlag = ({ namespace }: ObjectName): string => (namespace === 'default' ? '' : ` -n ${namespace}`);
