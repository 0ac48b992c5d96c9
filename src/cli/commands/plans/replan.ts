import { approvalsOf, isApprovable } from '../../../client/approve.ts';
import type { Details } from '../../../client/client.ts';
import { waitingRun } from '../../../client/details.ts';
import { ask, requestToken } from '../../../client/requests.ts';
import { addressAdvice, isResourceAddress } from '../../../model/address.ts';
import type { PartialScope } from '../../../model/records/plan.ts';
import { partialLimits, partialToken, scopeIn } from '../../../model/schema/partial-request.ts';
import { outstanding } from '../../../plan/verification.ts';
import { UserError } from '../../../support/errors.ts';
import { nameIn, withClient } from '../../connection/connect.ts';
import type { WaitOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { note, printPlanResult } from '../../output/print.ts';
import { createProgress } from '../../output/progress.ts';
import { guardrailLines, partialLine } from '../../output/resources.ts';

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

interface ReplanOptions extends WaitOptions {
  target?: string[];
  replace?: string[];
}

function scopeOf({ target: targets = [], replace = [] }: ReplanOptions): PartialScope | undefined {
  if (!targets.length && !replace.length) return undefined;
  const wrong = replace.find((address) => !isResourceAddress(address));
  if (wrong !== undefined) throw new UserError(`--replace ${wrong}: ${addressAdvice}.`);
  if (targets.includes('')) throw new UserError('--target needs an address, such as module.app.');
  const scope = scopeIn(partialToken({ targets, replace }, requestToken()));
  if (scope) return scope;
  const { addresses, length } = partialLimits;
  throw new UserError(`--target and --replace take ${addresses} addresses each, and ${length} characters in all.`);
}

export const replan = (options: ReplanOptions, name: string) =>
  withClient(options, async (client) => {
    const partial = scopeOf(options);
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
      { timeoutMs: options.timeout, partial, onLog },
      statusShowsAnswer,
    ).finally(() => progress.end(name));

    const { object, ledger } = details;
    const { outcome, message = '', plan, warnings = [] } = ledger.answer ?? {};
    if (outcome === 'error') throw new UserError(message);
    if (partial && plan && ledger.run?.plan?.id === plan.id && !ledger.run.partial)
      throw new UserError('The controller has planned the whole module. It is older than this command: upgrade it.');
    // A plan's text includes the warnings.
    if (!plan) for (const warning of warnings) note(`Warning: ${warning}`);
    // The engine's own words would speak for the whole module.
    const noChanges = partial?.targets.length
      ? 'No changes in the targets. The rest of the module was not planned.'
      : message;
    const text = (plan && (await client.readBlob(object, plan.text))) ?? Buffer.from(plan ? '' : noChanges);
    const [guardrails, approvals] = [plan?.guardrails?.verdicts ?? [], approvalsOf(details)];
    const json = {
      namespace: object.namespace,
      name,
      outcome,
      planId: plan?.id,
      partial,
      counts: plan?.summary.counts,
      guardrails,
      approvals,
    };
    const refusal = refusalOf(details);
    if (refusal) {
      note(text.toString());
      throw new UserError(refusal);
    }
    const [before, after] = plan
      ? [`Plan ${plan.id}:\n\n`, partialLine(partial) + guardrailLines(guardrails, approvals)]
      : ['', ''];
    printPlanResult(options, json, before, text, after);
    if (plan && isApprovable(details)) note(`\nTo approve: ${commandFor(options, 'approve', object, plan.id)}`);
  });
