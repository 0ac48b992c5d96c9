import { approveRun, runToApprove } from '../../../client/approve.ts';
import { waitingRun } from '../../../client/details.ts';
import { describeNextWindow } from '../../../plan/status/next-window.ts';
import { withObject } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { printResult } from '../../output/print.ts';

export const approve = (options: GlobalOptions & { filename?: string }, name: string, id?: string) =>
  withObject(options, name, async (details, client) => {
    const { object } = details;
    const command = (verb: string, ...rest: string[]) => commandFor(options, verb, object, ...rest);
    const { filename } = options;
    const about = { namespace: object.namespace, name };
    const waiting = waitingRun(details)?.plan.id;
    // Scripts written for tfctl run this form whether or not a plan waits.
    if (!waiting && filename && !id)
      return printResult(options, about, () => `${name} has no plan pending. ${filename} is unchanged.`);
    const run = await runToApprove(client, details, id ?? (filename && waiting), (...words) =>
      commandFor(options, ...words),
    );
    const { plan } = run;

    if (filename) {
      (await import('./approve-file.ts')).approveInFile(filename, object, plan.id);
      const text = `Set approvePlan to ${plan.id} in ${filename}. It is applied once that change reaches nigari.`;
      return printResult(options, { ...about, planId: plan.id, file: filename }, () => text);
    }

    const given = await approveRun(client, details, run);
    const wanted = given.approvals ? given.approvals.required - given.approvals.by.length : 0;
    let when = (await client.attended(object))
      ? `Follow the apply with: ${command('logs', '--follow')}`
      : 'The next "nigari run" applies it.';
    const window = details.resource.status?.plan?.nextWindow;
    if (window) when = `It waits for a window. ${describeNextWindow(window)}`;
    if (object.spec.suspend) when = `It is applied after: ${command('resume')}`;
    if (wanted > 0) when = `It needs the approval of ${wanted} more ${wanted === 1 ? 'person' : 'people'}.`;
    printResult(options, { ...about, planId: plan.id, ...given }, () =>
      given.uncounted ? `${given.uncounted} ${when}` : `Approved ${plan.id}. ${when}`,
    );
  });
