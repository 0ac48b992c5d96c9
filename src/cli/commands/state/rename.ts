import { sendStateCommand } from '../../../client/state-commands.ts';
import { keyOf, nameFromKey } from '../../../model/objects.ts';
import { namespaceName, objectName } from '../../../model/schema/common.ts';
import { UserError } from '../../../support/errors.ts';
import { nameIn, withClient } from '../../connection/connect.ts';
import type { WaitOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { note, printResult } from '../../output/print.ts';

export const rename = (options: WaitOptions, oldName: string, newName: string) =>
  withClient(options, async (client) => {
    const parse = (text: string) => {
      const name = /^[^/]+\/[^/]+$/.test(text) ? nameFromKey(text) : nameIn(client, options, text);
      if (objectName.safeParse(name.name).success && namespaceName.safeParse(name.namespace).success) return name;
      throw new UserError(`"${text}" is not the name of an object. Give NAME or NAMESPACE/NAME.`);
    };
    const [from, to] = [parse(oldName), parse(newName)];
    if (keyOf(from) === keyOf(to)) throw new UserError('The old and the new name are the same.');
    await client.readManifests?.();
    if (!(await client.get(to))) {
      throw new UserError(
        `There is no Terraform object ${keyOf(to)}. Change the name in the manifest first: the new object's plan waits for this command.`,
      );
    }
    const attended = await client.attended(to);
    const { message } = (await sendStateCommand(client, to, { type: 'rename', from }, options.timeout)).reply;
    printResult(options, { ...to, from, message }, () => message);
    if (!attended) note(`To go on: ${commandFor(options, 'reconcile', to)}`);
  });
