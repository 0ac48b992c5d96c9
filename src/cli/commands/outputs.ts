import { UserError } from '../../model/errors.ts';
import type { Outputs } from '../../model/job.ts';
import { parseJson } from '../../model/json.ts';
import { fromPrivateBlob } from '../../model/private-json.ts';
import { withObject } from '../connect.ts';
import { commandFor } from '../hints.ts';
import type { GlobalOptions } from '../options.ts';
import { printResult } from '../output.ts';

export const outputs = (options: GlobalOptions & { showSensitive?: boolean }, name: string) =>
  withObject(options, name, async ({ object, ledger }, client) => {
    const stored = ledger.outputs && (await client.readBlob(object, ledger.outputs.blob));
    if (ledger.outputs && !stored)
      throw new UserError(
        `The stored outputs are gone. Read them again with: ${commandFor(options, 'replan', object)}`,
      );
    const all = Object.entries(stored ? fromPrivateBlob<Outputs>(stored) : {}).map(([key, { value, sensitive }]) => ({
      key,
      value: sensitive && !options.showSensitive ? undefined : value,
    }));
    const json = Object.fromEntries(
      all.flatMap(({ key, value }) => (value === undefined ? [] : [[key, parseJson(value)]])),
    );
    const lines = all.map(({ key, value = '(sensitive value)' }) => `${key} = ${value}`);
    printResult(options, json, () => lines.join('\n') || 'No outputs.');
  });
