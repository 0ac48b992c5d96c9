import type { Approvals } from '../../client/approve.ts';
import type { Resource } from '../../client/client.ts';
import type { GuardrailVerdict } from '../../model/guardrails.ts';
import { keyOf } from '../../model/objects.ts';
import type { PartialScope } from '../../model/records/plan.ts';
import { dependenciesOf } from '../../model/spec.ts';
import { readyOf } from '../../model/status.ts';
import { neverApplies } from '../../plan/approval/approval.ts';
import { describePartial, describeVerdict } from '../../plan/describe.ts';
import { sharingWarnings } from '../../plan/ownership/shared.ts';
import type { GlobalOptions } from '../options.ts';
import { commandFor, fleetCommand } from './hints.ts';
import { note, printResult, table } from './print.ts';

export function resourceTable(resources: Resource[]): string {
  const rows = resources.map(({ metadata, spec, status }) => {
    const ready = readyOf(status);
    const state = `${ready?.status ?? 'Unknown'}${spec.suspend ? ' (suspended)' : ''}`;
    return [
      metadata.namespace,
      metadata.name,
      state,
      ready?.reason ?? '',
      ready?.message ?? 'Not seen by a controller yet',
    ];
  });
  return table([['NAMESPACE', 'NAME', 'READY', 'REASON', 'MESSAGE'], ...rows]);
}

/** After a change of state an approval is the last resort. It lifts no denial, opens no window and mends no input. */
const beyondApproval = [
  'StateChanged',
  'GuardrailDenied',
  'OutsideWindow',
  'InvalidManifest',
  'ArtifactFailed',
  'VarsGenerationFailed',
];

const isInRollout = ({ status }: Resource) =>
  status?.plan?.waitsForDependants ||
  (status?.preview && status.preview.state !== 'unaffected' && !status.dependencyFailed);

/** A dependency that `--only` or `-l` leaves out is judged by today's inputs, while `get` shows its last check. */
export function noteLeftOut(items: Resource[]): void {
  const ran = new Set(items.map(({ metadata }) => keyOf(metadata)));
  for (const { metadata, spec, status } of items) {
    const message = readyOf(status)?.message ?? '';
    const awaited = dependenciesOf({ ...metadata, spec }).map(keyOf);
    for (const key of awaited.filter(
      (other) => !ran.has(other) && message.startsWith(`Dependency ${other} is not ready`),
    ))
      note(
        `${keyOf(metadata)} waits for ${key}, which this run leaves out. It is not ready, or its inputs have changed since its last check. Run it too.`,
      );
  }
}

/** How `run` ends: every object, and the command for each plan that waits. */
export function printSummary(options: GlobalOptions, items: Resource[]): void {
  printResult(options, { items }, () => `\n${resourceTable(items)}`);
  for (const { metadata, spec, status } of items) {
    const pending = status?.plan?.pending;
    const futile = beyondApproval.includes(readyOf(status)?.reason ?? '');
    const isDenied = status?.guardrails?.some(({ action }) => action === 'deny');
    for (const warning of sharingWarnings(status?.sharedResources && { listed: status.sharedResources, count: 0 }))
      note(`warning: ${keyOf(metadata)}: ${warning}`);
    if (pending && !futile && !isDenied && !status?.plan?.isApproved && !neverApplies(spec))
      note(`To approve: ${commandFor(options, 'approve', metadata, pending)}`);
  }
  if (items.some(isInRollout))
    note(`To read and approve all that follows at once: ${fleetCommand(options, 'rollout show')}`);
}

export const describeApprovals = ({ required, by }: Approvals): string =>
  `${by.length} of ${required}${by.length ? ` (${by.join(', ')})` : ''}`;

export const partialLine = (partial: PartialScope | undefined): string =>
  partial ? `\n${describePartial(partial)}` : '';

/** What follows a plan's text. */
export function guardrailLines(verdicts: GuardrailVerdict[], approvals?: Approvals): string {
  const lines = verdicts.map(describeVerdict);
  if (approvals) lines.push(`Approvals: ${describeApprovals(approvals)}`);
  return lines.length ? `\n${lines.join('\n')}` : '';
}
