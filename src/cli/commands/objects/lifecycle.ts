import { keyOf } from '../../../model/objects.ts';
import { UserError } from '../../../support/errors.ts';
import { withClient, withObject } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { printResult } from '../../output/print.ts';

export const remove = (options: GlobalOptions, name: string) =>
  withObject(options, name, async ({ object }, client) => {
    const aftermath = await client.remove(object);
    const json = { namespace: object.namespace, name, deleted: true };
    printResult(options, json, () => `Deleted ${keyOf(object)}. ${aftermath}`);
  });

const setOne = (options: GlobalOptions, name: string, suspended: boolean) =>
  withObject(options, name, async ({ object }, client) => {
    await client.setSuspended(object, suspended);
    const text = suspended ? `Suspended ${name}. A job that is running will finish.` : `Resumed ${name}.`;
    printResult(options, { namespace: object.namespace, name, suspended }, () => text);
  });

const setAll = (options: GlobalOptions, suspended: boolean) =>
  withClient(options, async (client) => {
    const all = await client.list(options.namespace);
    const items = all.map(({ metadata: { namespace, name } }) => ({ namespace, name, suspended }));
    for (const item of items) await client.setSuspended(item, suspended);
    const lines = items.map((item) => `${suspended ? 'Suspended' : 'Resumed'} ${keyOf(item)}.`);
    printResult(options, { items }, () => lines.join('\n') || 'No Terraform objects.');
  });

const setSuspended = (suspended: boolean) => (options: GlobalOptions & { all?: boolean }, name?: string) => {
  if (Boolean(options.all) === (name !== undefined)) throw new UserError("Give either an object's name or --all.");
  return name === undefined ? setAll(options, suspended) : setOne(options, name, suspended);
};

export const suspend = setSuspended(true);
export const resume = setSuspended(false);
