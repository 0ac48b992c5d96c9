import { approvalsOf, isApprovable } from '../../../client/approve.ts';
import type { Details } from '../../../client/client.ts';
import { waitingRun } from '../../../client/details.ts';
import { ask } from '../../../client/requests.ts';
import { outstanding } from '../../../plan/verification.ts';
import { UserError } from '../../../support/errors.ts';
import { nameIn, withClient } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { note, printResult } from '../../output/print.ts';
import { createProgress } from '../../output/progress.ts';
import { guardrailLines } from '../../output/resources.ts';

/** What webhooks said against the plan that was just made. */
function refusalOf(details: Details): string | undefined {
  const result = details.ledger.run?.result === 'pending' ? outstanding('webhooks', details)?.result : undefined;
  return result?.job === details.ledger.jobs ? result.message : undefined;
}

/** On a cluster, status is written a moment after the answer. The plan is printed once it can be approved. */
const statusShowsAnswer = (details: Details) =>
  details.ledger.answer?.outcome !== 'changes' ||
  details.ledger.run?.result !== 'pending' ||
  Boolean(details.object.spec.suspend || waitingRun(details) || refusalOf(details));

export const replan = (options: GlobalOptions & { timeout?: number }, name: string) =>
  withClient(options, async (client) => {
    const progress = await createProgress((_, line) => line);
    let over = false;
    const onLog = (line: string) => {
      // The rest of the log repeats the answer, which is printed anyway.
      over ||= /^(Error: |No changes\.|Plan: )/.test(line);
      if (!over) progress.step(name, line);
    };
    progress.start(name);
    const details = await ask(
      client,
      nameIn(client, options, name),
      'replan',
      { timeoutMs: options.timeout, onLog },
      statusShowsAnswer,
    ).finally(() => progress.end(name));

    const { object, ledger } = details;
    const { outcome, message = '', plan } = ledger.answer ?? {};
    if (outcome === 'error') throw new UserError(message);
    const text = plan ? ((await client.readBlob(object, plan.text))?.toString() ?? '') : message;
    const [guardrails, approvals] = [plan?.guardrails?.verdicts ?? [], approvalsOf(details)];
    const json = {
      namespace: object.namespace,
      name,
      outcome,
      planId: plan?.id,
      counts: plan?.summary.counts,
      guardrails,
      approvals,
      text,
    };
    const refusal = refusalOf(details);
    if (refusal) {
      note(text);
      throw new UserError(refusal);
    }
    printResult(options, json, () =>
      plan ? `Plan ${plan.id}:\n\n${text}${guardrailLines(guardrails, approvals)}` : text,
    );
    if (plan && isApprovable(details)) note(`\nTo approve: ${commandFor(options, 'approve', object, plan.id)}`);
  });
