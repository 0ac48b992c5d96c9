import { keyOf } from '../../model/objects.ts';
import { withObject } from '../connect.ts';
import type { GlobalOptions } from '../options.ts';
import { printResult } from '../output.ts';

export const remove = (options: GlobalOptions, name: string) =>
  withObject(options, name, async ({ object }, client) => {
    const aftermath = await client.remove(object);
    const json = { namespace: object.namespace, name, deleted: true };
    printResult(options, json, () => `Deleted ${keyOf(object)}. ${aftermath}`);
  });
