import { explanationOf } from '../../client/explanation.ts';
import { keyOf } from '../../model/objects.ts';
import { withObject } from '../connect.ts';
import { commandFor } from '../hints.ts';
import type { GlobalOptions } from '../options.ts';
import { printResult, table } from '../output.ts';

export const explain = (options: GlobalOptions, name: string) =>
  withObject(options, name, async (details, client) => {
    const { object } = details;
    const { steps, ...explanation } = explanationOf(details, await client.attended(object));
    const next = steps.map(({ verb, target = object, args = [] }) => commandFor(options, verb, target, ...args));
    const { ready, reason, message, why, changed, planId, changes, revision } = explanation;
    const facts = [
      ['Why:', why],
      ['Changed:', changed.join(', ')],
      ['Plan:', planId ? `${planId}: ${changes}` : ''],
      ['Revision:', revision ?? ''],
      ...next.map((command, index) => [index ? '' : 'Next:', command]),
    ].filter(([, value]) => value);
    const json = { namespace: object.namespace, name, ...explanation, next };
    printResult(options, json, () => `${keyOf(object)}: Ready ${ready}, ${reason}\n${message}\n\n${table(facts)}`);
  });
