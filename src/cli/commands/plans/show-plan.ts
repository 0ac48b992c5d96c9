import { approvalsOf, isApprovable } from '../../../client/approve.ts';
import type { Client, Details } from '../../../client/client.ts';
import { foundNothingSince, waitingRun } from '../../../client/details.ts';
import { runJson, runsOf, runWithPlan } from '../../../client/runs.ts';
import { previewOf } from '../../../model/records/ledger.ts';
import type { Run } from '../../../model/records/run.ts';
import { UserError } from '../../../support/errors.ts';
import { withObject } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { note, printPlanResult, printResult } from '../../output/print.ts';
import { guardrailLines, partialLine } from '../../output/resources.ts';
import { mustFindRun } from '../objects/history.ts';

async function showPreview(options: GlobalOptions, { object, ledger }: Details, client: Client, pull: number) {
  const preview = previewOf(ledger, pull);
  if (!preview) throw new UserError(`${object.name} has no plan of pull request ${pull}.`);
  const { commit, plan, error, certainty = 'exact', reason } = preview;
  if (error) throw new UserError(error);
  const text = plan ? await client.readBlob(object, plan.text) : Buffer.from(reason ?? 'No changes.');
  if (text === undefined) throw new UserError('The text of that plan is gone. Comment "!replan" on the pull request.');
  const guardrails = plan?.guardrails?.verdicts ?? [];
  const json = { pull, commit, certainty, reason, counts: plan?.summary.counts, guardrails };
  printPlanResult(options, json, `Pull request ${pull} at ${commit}:\n\n`, text, guardrailLines(guardrails));
}

interface Options extends GlobalOptions {
  pull?: number;
  run?: number;
}

/** The run that `--run` or a plan's ID names, if either is given. */
async function chosenRun(options: Options, details: Details, client: Client, id?: string): Promise<Run | undefined> {
  if (id === undefined) return options.run ? mustFindRun(options, client, details, options.run) : undefined;
  if (options.run || options.pull) throw new UserError("Give only one of a plan's ID, --run and --pull.");
  const { name } = details.object;
  const run = runWithPlan(await runsOf(client, details), id);
  if (!run)
    throw new UserError(
      `${name} keeps no run with the plan ${id}. List its runs with: ${commandFor(options, 'history', details.object)}`,
    );
  return run;
}

async function showPastPlan(options: GlobalOptions, { object }: Details, client: Client, run: Run) {
  const { number, plan, result, stamp } = run;
  if (!plan) {
    const logs = commandFor(options, 'logs', object, '--run', String(number));
    throw new UserError(`Run ${number} has no plan: planning failed. See why with: ${logs}`);
  }
  const text = await client.readBlob(object, plan.text);
  if (text === undefined) throw new UserError(`The text of plan ${plan.id} is gone.`);
  const json = { id: plan.id, pending: false, ...runJson(run), changes: plan.summary.changes };
  const heading = `Plan ${plan.id} of run ${number}, ${result === 'pending' ? 'outdated' : result}`;
  const after = partialLine(run.partial) + guardrailLines(json.guardrails);
  printPlanResult(options, json, `${heading} (${stamp.revision}):\n\n`, text, after);
}

export const showPlan = (options: Options, name: string, planId?: string) =>
  withObject(options, name, async (details, client) => {
    const chosen = await chosenRun(options, details, client, planId);
    if (chosen && chosen.number !== waitingRun(details)?.number) return showPastPlan(options, details, client, chosen);
    if (options.pull) return showPreview(options, details, client, options.pull);
    const { object, ledger } = details;
    const replan = commandFor(options, 'replan', object);
    const { run } = ledger;
    const pending = Boolean(waitingRun(details));
    if (foundNothingSince(details)) {
      const text = 'No changes. The last plan found nothing to do.';
      return printResult(options, { pending, text }, () => text);
    }
    if (!run?.plan)
      throw new UserError(`${name} has no plan${run?.error ? ': planning failed' : ' yet'}. Make one with: ${replan}`);
    const text = await client.readBlob(object, run.plan.text);
    if (text === undefined)
      throw new UserError(`The text of plan ${run.plan.id} is gone. Make it again with: ${replan}`);

    const { id, summary } = run.plan;
    const state = run.result === 'pending' ? 'outdated, or not passed by its webhooks' : run.result;
    const heading = pending ? `Plan ${id}` : `No plan is waiting. The last one, ${id}, is ${state}`;
    const json = { id, pending, ...runJson(run), approvals: approvalsOf(details), changes: summary.changes };
    const after = partialLine(run.partial) + guardrailLines(json.guardrails, json.approvals);
    printPlanResult(options, json, `${heading} (${run.stamp.revision}):\n\n`, text, after);
    if (isApprovable(details)) {
      note(`\nTo approve: ${commandFor(options, 'approve', object, id)}`);
    }
  });
