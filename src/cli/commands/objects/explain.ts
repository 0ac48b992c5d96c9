import { explanationJson } from '../../../client/explanation.ts';
import { keyOf } from '../../../model/objects.ts';
import { describeVerdict } from '../../../plan/describe.ts';
import { withObject } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { printResult, table } from '../../output/print.ts';
import { describeApprovals } from '../../output/resources.ts';

export const explain = (options: GlobalOptions, name: string) =>
  withObject(options, name, async (details, client) => {
    const { object } = details;
    const json = await explanationJson(client, details, (...words) => commandFor(options, ...words));
    const { ready, reason, message, why, changed, planId, changes, revision, guardrails, approvals, next } = json;
    const facts = [
      ['Why:', why],
      ['Changed:', changed.join(', ')],
      ['Plan:', planId ? `${planId}: ${changes}` : ''],
      ['Superseded:', json.superseded?.planId ?? ''],
      ...(json.superseded?.differences ?? []).map((difference, index) => [index ? '' : 'Differences:', difference]),
      ['Source:', json.wholeSource ? `Every file of the source counts as an input, since ${json.wholeSource}.` : ''],
      ...json.failedChecks.map(({ address, message }) => ['Failed check:', `${address}: ${message}`]),
      ...guardrails.map((verdict, index) => [index ? '' : 'Guardrails:', describeVerdict(verdict)]),
      ...json.warnings.map((warning) => ['Warning:', warning]),
      ['Approvals:', approvals ? describeApprovals(approvals) : ''],
      ...json.uncounted.map((text) => ['Not counted:', text]),
      ['Revision:', revision ?? ''],
      ...next.map((command, index) => [index ? '' : 'Next:', command]),
    ].filter(([, value]) => value);
    printResult(options, json, () => `${keyOf(object)}: Ready ${ready}, ${reason}\n${message}\n\n${table(facts)}`);
  });
