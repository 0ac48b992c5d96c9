import type { Command } from 'commander';

/** Takes the options and the arguments, and may return an exit code. */
type Handler<Options> = (options: Options, ...args: string[]) => Promise<number | undefined> | Promise<void>;

/** A command's code is loaded only when it runs. */
export function action<Options>(load: () => Promise<Handler<Options>>) {
  return async function (this: Command) {
    const handler = await load();
    process.exitCode = (await handler(this.optsWithGlobals() as Options, ...this.args)) ?? 0;
  };
}
