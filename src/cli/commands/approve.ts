import { waitingRun } from '../../client/rest.ts';
import { UserError } from '../../model/errors.ts';
import { readyOf } from '../../model/status.ts';
import { neverApplies } from '../../plan/approval.ts';
import { listSome } from '../../plan/describe.ts';
import { withObject } from '../connect.ts';
import { commandFor } from '../hints.ts';
import type { GlobalOptions } from '../options.ts';
import { printResult } from '../output.ts';

export const approve = (options: GlobalOptions & { filename?: string }, name: string, id?: string) =>
  withObject(options, name, async (details, client) => {
    const { object, resource } = details;
    const command = (verb: string, ...rest: string[]) => commandFor(options, verb, object, ...rest);
    const { filename } = options;
    const about = { namespace: object.namespace, name };
    const run = waitingRun(details);
    // Scripts written for tfctl run this form whether or not a plan waits.
    if (!run && filename && !id)
      return printResult(options, about, () => `${name} has no plan pending. ${filename} is unchanged.`);
    if (!run)
      throw new UserError(`${name} has no plan waiting for approval. Its status: ${readyOf(resource.status)?.message}`);

    const never = neverApplies(object.spec);
    if (never)
      throw new UserError(
        `${name} applies nothing while ${never === 'planOnly' ? 'spec.planOnly is set' : 'spec.approvePlan is "disable"'}.`,
      );
    const changed = await client.changedSince(object, run);
    if (changed.length) {
      throw new UserError(
        `The plan is stale. Changed since: ${listSome(changed, 5)}. Get the new plan and its ID with: ${command('replan')}`,
      );
    }
    const { plan } = run;
    if ((id ?? (filename && plan.id)) !== plan.id) {
      const next = `Read it:    ${command('show plan')}\nApprove it: ${command('approve', plan.id)}`;
      const fault = id === undefined ? "Give the plan's ID, or a manifest with -f." : 'That ID is stale or unknown.';
      throw new UserError(`${fault} The waiting plan is ${plan.id}.\n${next}`);
    }

    if (filename) {
      (await import('../approve-file.ts')).approveInFile(filename, object, plan.id);
      const text = `Set approvePlan to ${plan.id} in ${filename}. It is applied once that change reaches nigari.`;
      return printResult(options, { ...about, planId: plan.id, file: filename }, () => text);
    }

    const { by } = await client.approve(object, { run: run.number, planId: plan.id, planHash: plan.file.hash });
    let when = (await client.attended(object))
      ? `Follow the apply with: ${command('logs', '--follow')}`
      : 'The next "nigari run" applies it.';
    if (object.spec.suspend) when = `It is applied after: ${command('resume')}`;
    printResult(options, { ...about, planId: plan.id, approvedBy: by }, () => `Approved ${plan.id}. ${when}`);
  });
