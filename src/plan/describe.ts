// Plans and causes in people's words.

import type { GuardrailVerdict } from '../model/guardrails.ts';
import { mockVerdict } from '../model/inputs/terragrunt.ts';
import type { ObjectName } from '../model/objects.ts';
import type { Claim, Ledger } from '../model/records/ledger.ts';
import type {
  Cause,
  ChangeAction,
  ListedChange,
  PartialScope,
  PlanSummary,
  Replacement,
} from '../model/records/plan.ts';
import { downstream } from '../model/records/previews.ts';
import type { TerraformSpec } from '../model/schema/terraform.ts';

/** From the most to the least alarming. */
export const actionWords: Record<ChangeAction, string> = {
  delete: 'to destroy',
  replace: 'to replace',
  forget: 'to forget',
  invoke: 'to invoke',
  update: 'to change',
  create: 'to add',
  import: 'to import',
  move: 'to move',
  read: 'to read',
  output: 'in outputs',
};

export const actionOrder = Object.keys(actionWords) as ChangeAction[];

/** Whether a change is among those that are counted for the action. */
export const countsAs = ({ action, imported, movedFrom }: ListedChange, counted: string): boolean =>
  action === counted || (counted === 'import' && Boolean(imported)) || (counted === 'move' && movedFrom !== undefined);

export const changeCount = ({ counts, total }: PlanSummary): number =>
  total ?? Object.values(counts).reduce((sum, count) => sum + count, 0);

export const describeCounts = ({ counts }: PlanSummary): string =>
  actionOrder.flatMap((action) => (counts[action] ? `${counts[action]} ${actionWords[action]}` : [])).join(', ') ||
  'changes to state only';

export const isDestructive = ({ action }: { action?: ChangeAction }): boolean =>
  action === 'delete' || action === 'replace';

export const lossesIn = (counts: PlanSummary['counts']): number => (counts.delete ?? 0) + (counts.replace ?? 0);

export const destructiveCount = ({ summary }: { summary?: PlanSummary }): number => lossesIn(summary?.counts ?? {});

export function listSome(items: string[], shown: number, total = items.length): string {
  const listed = items.slice(0, shown);
  return listed.join(', ') + (total > listed.length ? ` and ${total - listed.length} more` : '');
}

export const replacementWords: Record<Replacement, string> = {
  'destroy-then-create': 'destroy, then create',
  'create-then-destroy': 'create, then destroy',
  'forget-then-create': 'forget, then create',
  'create-then-forget': 'create, then forget',
};

/** The steps of a replacement, unless they are the usual ones. */
export const unusualSteps = ({ replacement }: ListedChange): string | undefined =>
  replacement && replacement !== 'destroy-then-create' ? replacementWords[replacement] : undefined;

export const importWarning = 'This will destroy the imported resource.';

export const destroysImport = ({ imported, replacement }: ListedChange): boolean =>
  Boolean(imported) && (replacement === 'destroy-then-create' || replacement === 'create-then-destroy');

/** A deposed object has the address of its resource. */
export const nameOfObject = ({ address, deposed }: Pick<ListedChange, 'address' | 'deposed'>): string =>
  deposed ? `${address} (deposed object ${deposed})` : address;

/** Such as `aws_instance.a (import, update)`. `verb` stands for the action. */
export function describeChange(change: ListedChange, verb: string = change.action): string {
  const { address, action, deposed } = change;
  const first = ['import', 'move'].filter((other) => other !== action && countsAs(change, other));
  const steps = unusualSteps(change);
  const last = deposed ? `${verb} deposed object ${deposed}` : steps ? `${verb}: ${steps}` : verb;
  return `${address} (${[...first, last].join(', ')})`;
}

export function describeChanges(summary: PlanSummary): string {
  const changes = summary.changes.map((change) => describeChange(change));
  return listSome(changes, 5, changeCount(summary)) || describeCounts(summary);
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

/** How a command in a message names the object. */
export const asArgument = (object: ObjectName): string => object.name + namespaceFlag(object);

export const approveCommand = (object: ObjectName, planId: string): string =>
  `nigari approve ${object.name} ${planId}${namespaceFlag(object)}`;
