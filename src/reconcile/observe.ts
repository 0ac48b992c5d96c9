// Gathers the facts about an object. It writes neither the ledger nor status, but it has side effects: it may start a
// fetch, store source files, install an engine, and end the job of a runner that is gone. Loading a ledger on
// Kubernetes may also take over the records of an earlier object of that name.

import { planGuardrailsOf, windowsOf } from '../model/guardrails.ts';
import type { JobState } from '../model/job.ts';
import { idOf, type Terraform } from '../model/objects.ts';
import { type Ledger, pendingRun } from '../model/records/ledger.ts';
import { hasVanished, proposedIn } from '../model/sets.ts';
import { readableCopyOf, referencesOf, webhooksOf } from '../model/spec.ts';
import { aheadOfDependency } from '../plan/conflicts/graph.ts';
import { openRequests } from '../plan/decide.ts';
import type { Demand, DependenciesFact, Facts } from '../plan/facts.ts';
import { closedAt } from '../plan/guardrails/windows.ts';
import { wantsBreakGlass } from '../plan/ledger/claim.ts';
import { sharingHold } from '../plan/ownership/shared.ts';
import { observeConflicts, observeSharing } from './conflicts.ts';
import { observeDownstream } from './downstream/observe.ts';
import type { PreviewWork } from './downstream/preview-work.ts';
import { observeRemovedOutputs } from './downstream/removed-outputs.ts';
import { observeDependants } from './graph/dependants.ts';
import { type Dependencies, independent } from './graph/dependencies.ts';
import { destroyInputs } from './inputs/deletion.ts';
import { type Inputs, resolveInputs } from './inputs/inputs.ts';
import type { Reader } from './inputs/reader.ts';
import { afterTeardown } from './inputs/teardown.ts';
import { type OutputsView, observeOutputs } from './outputs.ts';
import { observeSensitiveOutputs } from './sensitive-outputs.ts';

export interface Observed {
  previews?: PreviewWork[];
  facts: Facts;
  version?: string;
  inputs: Inputs['ready'];
  outputs: OutputsView['write'];
}

export interface Observer extends Reader {
  demandFor(object: Terraform, ledger: Ledger): Demand;
  previewsFor?(object: Terraform): PreviewWork[] | undefined;
  previewProblemOf?(object: Terraform): string | undefined;
}

/** `dependencies` are seen before the inputs: once a dependency is seen to be done, its outputs are there to be read. */
export async function observe(
  observer: Observer,
  object: Terraform,
  dependencies: Dependencies = independent,
): Promise<Observed> {
  const { home, onRead } = observer;
  const secretName = object.spec.writeOutputsToSecret?.name;
  if (secretName) onRead(idOf('Secret', { namespace: object.namespace, name: secretName }));
  for (const ref of referencesOf(object)) onRead(idOf(ref.kind, ref));
  const { ledger, version, approval } = await home.records.load(object);
  const job = ledger.claim && byOwnClock(await home.runners.inspect(object, ledger.claim));
  const inputs = await inputsOf(observer, object, ledger, dependencies.fact);
  const outputs = await observeOutputs(home, object, ledger);
  const downstream = await observeDownstream(observer, object, ledger, dependencies, inputs);
  const dependants = await observeDependants(observer, object, ledger);
  const shared = await observeSharing(observer, object, ledger);
  const previews = observer.previewsFor?.(object);
  const facts: Facts = {
    previews: previews?.map(({ request, stamp }) => ({ request, stamp })),
    previewProblem: observer.previewProblemOf?.(object),
    downstream: downstream?.fact,
    object,
    ledger,
    job,
    approval,
    dependencies: dependencies.fact,
    dependants: dependants.first,
    inputs: inputs.fact,
    refreshing: inputs.refreshing,
    outputs: outputs.fact,
    sensitiveOutputs: await observeSensitiveOutputs(home, object, ledger, inputs),
    shared,
    conflicts: [
      ...(await observeConflicts(observer, object, ledger)),
      ...dependants.conflicts,
      ...(await observeRemovedOutputs(observer, object, ledger)),
      ...sharingHold(object, ledger, shared),
      ...aheadOfDependency(ledger, dependencies.fact),
    ],
    planStored: await isPlanStored(observer, object, ledger),
    closed: pendingRun(ledger) && !object.problem ? closedAt(windowsOf(object), Date.now()) : undefined,
    demand: observer.demandFor(object, ledger),
  };
  const work = downstream?.work ? [downstream.work, ...(previews ?? [])] : previews;
  return { facts, version, previews: work, inputs: inputs.ready, outputs: outputs.write };
}

async function inputsOf(
  reader: Reader,
  object: Terraform,
  ledger: Ledger,
  { destroyed }: DependenciesFact,
): Promise<Inputs> {
  if (object.problem) return { fact: { state: 'failed', ...object.problem } };
  if (wantsBreakGlass({ object, ledger }) && !reader.home.objects.mayBreakTheGlass(object)) {
    const message = 'Breaking the glass is not allowed. The operator can allow it with --allow-break-the-glass.';
    return { fact: { state: 'failed', reason: 'AccessDenied', message } };
  }
  const pull = proposedIn(object);
  if (pull) {
    const message = `Pull request ${pull} adds its folder. Until that is merged, it only has previews.`;
    return { fact: { state: 'failed', reason: 'Proposed', message } };
  }
  if (object.deletion || hasVanished(object)) return destroyInputs(reader, object, ledger);
  const tokens = Object.values(openRequests({ object, ledger })).filter((token) => token !== undefined);
  const inputs = await resolveInputs(reader, object, tokens, ledger);
  return destroyed && object.spec.destroy ? afterTeardown(reader, object, ledger, inputs) : inputs;
}

async function isPlanStored({ home }: Reader, object: Terraform, ledger: Ledger): Promise<boolean> {
  const plan = pendingRun(ledger)?.plan;
  if (!plan) return false;
  const blobs = [plan.file, plan.attachments, plan.text, plan.copy ?? [], plan.payload ?? []].flat();
  return (
    (await Promise.all(blobs.map((ref) => home.records.hasBlob(object, ref)))).every(Boolean) &&
    plan.copy?.kind === readableCopyOf(object.spec) &&
    plan.guardrails?.key === planGuardrailsOf(object)?.key &&
    Boolean(plan.payload || !webhooksOf(object.spec).length)
  );
}

/** The next check is timed from a job's end, which a runner whose clock is ahead would put in the future. */
const byOwnClock = (job: JobState): JobState =>
  job.state === 'ended'
    ? { ...job, result: { ...job.result, finishedAt: Math.min(job.result.finishedAt, Date.now()) } }
    : job;
