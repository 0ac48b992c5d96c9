import { sendStateCommand } from '../../../client/state-commands.ts';
import { addressAdvice, isResourceAddress } from '../../../model/address.ts';
import { UserError } from '../../../support/errors.ts';
import { withObject } from '../../connection/connect.ts';
import type { WaitOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { printResult } from '../../output/print.ts';
import { replan } from '../plans/replan.ts';
import { runStateCommand } from './state.ts';

export async function importResource(options: WaitOptions, name: string, address = '', id = ''): Promise<void> {
  if (!isResourceAddress(address)) throw new UserError(`ADDRESS ${addressAdvice}.`);
  if (!id || id.length > 4000) throw new UserError('The ID must have from 1 to 4000 characters.');
  const { object, ledger, reply } = await withObject(options, name, ({ object }, client) =>
    sendStateCommand(client, object, { type: 'import', to: address, id }, options.timeout),
  );

  const others = ledger.doubt?.lost.filter((lost) => !ledger.imports?.some(({ to }) => to === lost)) ?? [];
  if (others.length || object.spec.suspend) {
    const message = `${reply.message} ${others.length ? `Still lost: ${others.join(', ')}.` : 'It is suspended.'}`;
    return printResult(options, { namespace: object.namespace, name, message }, () => message);
  }
  await replan(options, name).catch((error: unknown) => {
    const advice = `The import stands. Give it again with another ID, or take it back with: ${commandFor(options, 'forget', object, address)}`;
    throw error instanceof UserError ? new UserError(`${error.message}\n${advice}`) : error;
  });
}

export function forget(options: WaitOptions & { all?: boolean }, name: string, ...addresses: string[]) {
  if (Boolean(options.all) === addresses.length > 0) throw new UserError('Give either addresses or --all.');
  return runStateCommand(options, name, { type: 'forget', addresses: options.all ? 'all' : addresses });
}
