import { withObject } from '../connect.ts';
import type { GlobalOptions } from '../options.ts';
import { printResult } from '../output.ts';

const setSuspended = (suspended: boolean) => (options: GlobalOptions, name: string) =>
  withObject(options, name, async ({ object }, client) => {
    await client.setSuspended(object, suspended);
    const text = suspended ? `Suspended ${name}. A job that is running will finish.` : `Resumed ${name}.`;
    printResult(options, { namespace: object.namespace, name, suspended }, () => text);
  });

export const suspend = setSuspended(true);
export const resume = setSuspended(false);
