// Gathers the facts about an object. It writes neither the ledger nor status, but it has side effects: it may start a
// fetch, store source files, install an engine, and end the job of a runner that is gone. Loading a ledger on
// Kubernetes may also take over the records of an earlier object of that name.

import { planGuardrailsOf, windowsOf } from '../model/guardrails.ts';
import type { JobInputs, JobState } from '../model/job.ts';
import { idOf, keyOf, type Terraform } from '../model/objects.ts';
import { type Ledger, pendingRun } from '../model/records/ledger.ts';
import { hasVanished, proposedIn } from '../model/sets.ts';
import { readableCopyOf, referencesOf, webhooksOf } from '../model/spec.ts';
import { decide, openRequests } from '../plan/decide.ts';
import type { Demand, Facts, WantedPreview } from '../plan/facts.ts';
import { nextOpening } from '../plan/guardrails/windows.ts';
import { wantsBreakGlass } from '../plan/ledger/claim.ts';
import { withResult } from '../plan/ledger/record.ts';
import { withoutPreviews } from '../plan/previews.ts';
import { classifyFacts } from '../plan/status/classify.ts';
import { observeConflicts } from './conflicts.ts';
import { type DependencyView, observeDependencies } from './dependencies.ts';
import { destroyInputs } from './inputs/deletion.ts';
import { type Inputs, type Reader, resolveInputs } from './inputs/inputs.ts';
import { type OutputsView, observeOutputs } from './outputs.ts';

export interface PreviewWork extends WantedPreview {
  inputs: JobInputs;
}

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
}

export function observe(observer: Observer, start: Terraform): Promise<Observed> {
  const { home, onRead } = observer;
  const views = new Map<string, Promise<DependencyView>>();

  // A dependency is judged from its own facts, not from its status, which may not yet reflect the very commit that
  // brought us here.
  async function viewOf(object: Terraform): Promise<DependencyView> {
    if (object.elsewhere?.failed) return { standing: 'failed', busy: false };
    if (object.elsewhere) return { standing: object.elsewhere.ready ? 'ready' : 'waiting', busy: false };
    if (object.deletion) return { standing: 'waiting', busy: false };
    const facts = withoutPreviews((await gather(object)).facts);
    const action = decide(facts, Date.now());
    const waitsForFetch = facts.refreshing || facts.inputs.state === 'fetching';
    const busy = home.objects.manages(object) ? action.type !== 'wait' || action.busy : Boolean(waitsForFetch);
    const after = withResult(facts);
    // The outputs of a result that is not recorded yet have not been written either.
    const outputs = after === facts ? facts.outputs : (await observeOutputs(home, object, after.ledger)).fact;
    return { standing: classifyFacts({ ...after, outputs }), busy };
  }

  async function inputsOf(object: Terraform, ledger: Ledger): Promise<Inputs> {
    if (object.problem) return { fact: { state: 'failed', ...object.problem } };
    if (wantsBreakGlass({ object, ledger }) && !home.objects.mayBreakTheGlass(object)) {
      const message = 'Breaking the glass is not allowed. The operator can allow it with --allow-break-the-glass.';
      return { fact: { state: 'failed', reason: 'AccessDenied', message } };
    }
    const pull = proposedIn(object);
    if (pull)
      return {
        fact: {
          state: 'failed',
          reason: 'Proposed',
          message: `Pull request ${pull} adds its folder. Until that is merged, it only has previews.`,
        },
      };
    if (object.deletion || hasVanished(object)) return destroyInputs(observer, object, ledger);
    const tokens = Object.values(openRequests({ object, ledger })).filter((token) => token !== undefined);
    return resolveInputs(observer, object, tokens, ledger);
  }

  async function gather(object: Terraform): Promise<Observed> {
    const secretName = object.spec.writeOutputsToSecret?.name;
    if (secretName) onRead(idOf('Secret', { namespace: object.namespace, name: secretName }));
    for (const ref of referencesOf(object)) onRead(idOf(ref.kind, ref));

    const { ledger, version, approval } = await home.records.load(object);
    const job = ledger.claim && byOwnClock(await home.runners.inspect(object, ledger.claim));
    // Before the inputs: once a dependency is seen to be done, its outputs are there to be read.
    const dependencies =
      object.deletion || object.problem || hasVanished(object) || proposedIn(object)
        ? { busy: false }
        : await observeDependencies(object, {
            crossNamespace: home.objects.mayCrossNamespaces(object),
            get(name) {
              onRead(idOf('Terraform', name));
              return home.objects.get(name);
            },
            view(dependency) {
              const view = views.get(keyOf(dependency)) ?? viewOf(dependency);
              views.set(keyOf(dependency), view);
              return view;
            },
          });
    const inputs = await inputsOf(object, ledger);
    const outputs = await observeOutputs(home, object, ledger);
    const plan = pendingRun(ledger)?.plan;
    const stored = await Promise.all(
      (plan ? [plan.file, plan.attachments, plan.text, plan.copy ?? [], plan.payload ?? []].flat() : []).map((ref) =>
        home.records.hasBlob(object, ref),
      ),
    );
    const now = Date.now();
    const opens = plan && !object.problem ? nextOpening(windowsOf(object), now) : now;
    const previews = observer.previewsFor?.(object);
    const facts: Facts = {
      previews: previews?.map(({ request, stamp }) => ({ request, stamp })),
      object,
      ledger,
      job,
      approval,
      dependencies,
      inputs: inputs.fact,
      refreshing: inputs.refreshing,
      outputs: outputs.fact,
      conflicts: await observeConflicts(observer, object, ledger),
      planStored:
        Boolean(plan) &&
        stored.every(Boolean) &&
        plan?.copy?.kind === readableCopyOf(object.spec) &&
        plan?.guardrails?.key === planGuardrailsOf(object)?.key &&
        Boolean(plan?.payload || !webhooksOf(object.spec).length),
      closed: opens > now ? { until: Number.isFinite(opens) ? opens : undefined } : undefined,
      demand: observer.demandFor(object, ledger),
    };
    return { facts, version, previews, inputs: inputs.ready, outputs: outputs.write };
  }

  return gather(start);
}

/** The next check is timed from a job's end, which a runner whose clock is ahead would put in the future. */
const byOwnClock = (job: JobState): JobState =>
  job.state === 'ended'
    ? { ...job, result: { ...job.result, finishedAt: Math.min(job.result.finishedAt, Date.now()) } }
    : job;
