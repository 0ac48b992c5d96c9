import { waitingRun } from '../../client/rest.ts';
import { UserError } from '../../model/errors.ts';
import { readyOf } from '../../model/status.ts';
import { neverApplies } from '../../plan/approval.ts';
import { listSome } from '../../plan/describe.ts';
import { withObject } from '../connect.ts';
import { commandFor } from '../hints.ts';
import type { GlobalOptions } from '../options.ts';
import { printResult } from '../output.ts';

export const approve = (options: GlobalOptions, name: string, id: string) =>
  withObject(options, name, async (details, client) => {
    const { object, resource } = details;
    const command = (verb: string, ...rest: string[]) => commandFor(options, verb, object, ...rest);
    const run = waitingRun(details);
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
    if (id !== plan.id) {
      const next = `Read it:    ${command('show plan')}\nApprove it: ${command('approve', plan.id)}`;
      throw new UserError(`That ID is stale or unknown. The waiting plan is ${plan.id}.\n${next}`);
    }

    const { by } = await client.approve(object, { run: run.number, planId: plan.id, planHash: plan.file.hash });
    let when = (await client.attended(object))
      ? `Follow the apply with: ${command('logs', '--follow')}`
      : 'The next "nigari run" applies it.';
    if (object.spec.suspend) when = `It is applied after: ${command('resume')}`;
    printResult(
      options,
      { namespace: object.namespace, name, planId: plan.id, approvedBy: by },
      () => `Approved ${plan.id}. ${when}`,
    );
  });
