import { readOutputs } from '../../../client/details.ts';
import { UserError } from '../../../support/errors.ts';
import { parseJson } from '../../../support/json.ts';
import { withObject } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { printResult } from '../../output/print.ts';

export const outputs = (options: GlobalOptions & { showSensitive?: boolean }, name: string) =>
  withObject(options, name, async (details, client) => {
    const all = await readOutputs(client, details, options.showSensitive);
    if (!all)
      throw new UserError(
        `The stored outputs are gone. Read them again with: ${commandFor(options, 'replan', details.object)}`,
      );
    const json = Object.fromEntries(
      all.flatMap(({ name, value }) => (value === undefined ? [] : [[name, parseJson(value)]])),
    );
    const lines = all.map(({ name, value = '(sensitive value)' }) => `${name} = ${value}`);
    printResult(options, json, () => lines.join('\n') || 'No outputs.');
  });
