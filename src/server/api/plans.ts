// The plans that the API can show: the latest, a run's and a pull request's.
import { approvalsOf, isApprovable } from '../../client/approve.ts';
import type { Client, Details } from '../../client/client.ts';
import { foundNothingSince } from '../../client/details.ts';
import type { ShownChange } from '../../model/changes.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import { previewOf } from '../../model/records/ledger.ts';
import { downstream, type PreviewPlan } from '../../model/records/previews.ts';
import type { Run } from '../../model/records/run.ts';
import { refusal } from '../http.ts';
import { mustFindRun } from './runs.ts';
import type { Plan } from './schemas.ts';

export interface FoundPlan {
  head: Omit<Plan, 'counts' | 'guardrails' | 'changes'>;
  stored?: Omit<PreviewPlan, 'effect'>;
}

function planOfRun(details: Details, { number, result, stamp, plan, error }: Run): FoundPlan {
  const latest = number === details.ledger.run?.number;
  const head = {
    id: plan?.id,
    state: result,
    approvable: latest && isApprovable(details),
    revision: stamp.revision,
    approvals: latest ? approvalsOf(details) : undefined,
    url: plan?.remote?.url,
    error: error?.message,
  };
  return { head, stored: plan };
}

export function latestPlan(details: Details): FoundPlan {
  const { run, baseline } = details.ledger;
  if (run && !foundNothingSince(details)) return planOfRun(details, run);
  return { head: { state: 'none', approvable: false, revision: baseline?.stamp.revision ?? '' } };
}

export const numberedPlan = async (client: Client, details: Details, number: number): Promise<FoundPlan> =>
  planOfRun(details, await mustFindRun(client, details, number));

export function previewPlan({ object, ledger }: Details, pull: number): FoundPlan {
  const preview = previewOf(ledger, pull);
  if (!preview) throw refusal(404, `${object.name} has no plan of that pull request.`);
  // One that has no plan and was not exact must not pass for one without changes.
  const { commit, plan, error = plan ? undefined : preview.reason } = preview;
  return { head: { state: 'preview', approvable: false, revision: commit, error }, stored: plan };
}

export function downstreamPlan(details: Details): FoundPlan {
  const { downstream: preview } = details.ledger;
  if (!preview)
    throw refusal(404, `${details.object.name} has no preview of what follows from its dependencies' plans.`);
  const { head, stored } = previewPlan(details, downstream);
  return { head: { ...head, id: preview.id }, stored };
}

async function readJsonBlob<T>(client: Client, { object }: Details, ref?: BlobRef): Promise<T | undefined> {
  const content = ref && (await client.readBlob(object, ref));
  return content && JSON.parse(content.toString());
}

export async function planJson(client: Client, details: Details, { head, stored }: FoundPlan): Promise<Plan> {
  const text = stored?.reportsAt === undefined ? undefined : await client.readBlob(details.object, stored.text);
  return {
    ...head,
    counts: stored?.summary.counts ?? {},
    guardrails: stored?.guardrails?.verdicts ?? [],
    reports: text?.toString().slice(stored?.reportsAt).trim(),
    changes: stored ? await readJsonBlob<ShownChange[]>(client, details, stored.changes) : [],
  };
}

export async function planText(client: Client, { object }: Details, { head, stored }: FoundPlan): Promise<string> {
  if (!stored) return head.error ?? (head.revision ? 'No changes.' : 'There is no plan yet.');
  const text = await client.readBlob(object, stored.text);
  if (!text) throw refusal(404, 'The text of that plan is gone.');
  return text.toString();
}
