import { waitingRun } from '../../client/rest.ts';
import { UserError } from '../../model/errors.ts';
import { withObject } from '../connect.ts';
import { commandFor } from '../hints.ts';
import type { GlobalOptions } from '../options.ts';
import { note, printResult } from '../output.ts';
import { runJson } from '../runs.ts';

export const showPlan = (options: GlobalOptions, name: string) =>
  withObject(options, name, async (details, client) => {
    const { object, ledger } = details;
    const replan = commandFor(options, 'replan', object);
    const { run, baseline } = ledger;
    const pending = Boolean(waitingRun(details));
    if (
      !pending &&
      baseline &&
      baseline.how !== 'applied' &&
      baseline.at >= (run?.startedAt ?? 0) &&
      run?.result !== 'applied'
    ) {
      const text = 'No changes. The last plan found nothing to do.';
      return printResult(options, { pending, text }, () => text);
    }
    if (!run?.plan)
      throw new UserError(`${name} has no plan${run?.error ? ': planning failed' : ' yet'}. Make one with: ${replan}`);
    const text = (await client.readBlob(object, run.plan.text))?.toString();
    if (text === undefined)
      throw new UserError(`The text of plan ${run.plan.id} is gone. Make it again with: ${replan}`);

    const { id, summary } = run.plan;
    const state = run.result === 'pending' ? 'outdated, or not passed by its webhooks' : run.result;
    const heading = pending ? `Plan ${id}` : `No plan is waiting. The last one, ${id}, is ${state}`;
    printResult(
      options,
      { id, pending, ...runJson(run), changes: summary.changes, text },
      () => `${heading} (${run.stamp.revision}):\n\n${text}`,
    );
    if (details.resource.status?.plan?.pending === id && pending && !object.spec.planOnly) {
      note(`\nTo approve: ${commandFor(options, 'approve', object, id)}`);
    }
  });
