// Why an object is in its state, and what to do next.

import type { Ledger } from '../model/records/ledger.ts';
import type { Run } from '../model/records/run.ts';
import { previewWarnings, readyOf } from '../model/status.ts';
import { describeChanges } from '../plan/describe.ts';
import { sharingWarnings } from '../plan/ownership/shared.ts';
import { adviceFor, type Step } from './advice.ts';
import { approvalsOf, uncountedApprovals } from './approve.ts';
import type { Client, CommandWriter, Details } from './client.ts';
import { inParallel } from './in-parallel.ts';

function explanationOf(details: Details, attended: boolean) {
  const { ledger, resource } = details;
  const ready = readyOf(resource.status);
  // After a later check that found nothing, the last run no longer explains anything.
  const run =
    (ledger.run?.finishedAt ?? Number.POSITIVE_INFINITY) >= (ledger.baseline?.at ?? 0) &&
    ledger.run?.result !== 'superseded'
      ? ledger.run
      : undefined;
  const cause = ledger.claim?.cause.kind === 'inputs' ? ledger.claim.cause : run?.cause;
  return {
    ready: ready?.status ?? 'Unknown',
    reason: ready?.reason ?? 'Progressing',
    message: ready?.message ?? 'No controller has seen it yet.',
    cause: cause?.kind,
    changed: cause?.changed ?? [],
    planId: run?.plan?.id,
    changes: run?.plan && describeChanges(run.plan.summary),
    partial: run?.partial,
    superseded: supersededIn(ledger, run),
    wholeSource: (run ?? ledger.baseline)?.stamp.wholeSource,
    failedChecks: ledger.failing?.checks ?? [],
    holds: resource.status?.holds ?? [],
    warnings: [
      ...(ledger.warnings ?? []),
      ...sharingWarnings(ledger.shared),
      ...previewWarnings(resource.status?.conditions),
    ],
    revision: resource.status?.lastAttemptedRevision,
    ...adviceFor(details, attended),
  };
}

/** The plan that waited until the last one was made, and what differs between the two. */
function supersededIn({ run: last, baseline }: Ledger, shown: Run | undefined) {
  if (last?.result === 'superseded' && last.plan && last.finishedAt === baseline?.at)
    return { run: last.number, planId: last.plan.id, differences: ['A later plan has no changes'] };
  return shown?.replaces;
}

/** An explanation as JSON output shows it. */
export async function explanationJson(client: Client, details: Details, command: CommandWriter) {
  const { object, resource } = details;
  const { steps: all, ...explanation } = explanationOf(details, await client.attended(object));
  // A dependency that does not exist cannot be explained. One that this user may not read can, by somebody else.
  const exists = ({ target }: Step) => !target || client.get(target).then(Boolean, () => true);
  const found = resource.status?.dependencyFailed ? await inParallel(all, exists) : [];
  const steps = all.filter((_, index) => found[index] !== false);
  return {
    namespace: object.namespace,
    name: object.name,
    ...explanation,
    guardrails: resource.status?.guardrails ?? [],
    approvals: approvalsOf(details),
    uncounted: uncountedApprovals(details),
    next: steps.map(({ verb, target = object, args = [] }) => command(verb, target, ...args)),
  };
}
