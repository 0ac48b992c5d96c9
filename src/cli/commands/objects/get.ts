import { isSelected } from '../../../model/selection.ts';
import { UserError } from '../../../support/errors.ts';
import { withClient, withObject } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { printResult } from '../../output/print.ts';
import { resourceTable } from '../../output/resources.ts';

export async function get(options: GlobalOptions & { selector?: string }, name?: string): Promise<void> {
  if (name !== undefined && options.selector !== undefined) throw new UserError("Give either an object's name or -l.");
  if (name !== undefined) {
    return withObject(options, name, async ({ resource }) =>
      printResult(options, resource, () => resourceTable([resource])),
    );
  }
  const all = await withClient(options, (client) => client.list(options.namespace));
  const items = all.filter(({ metadata }) => isSelected(options, metadata));
  printResult(options, { items }, () => (items.length ? resourceTable(items) : 'No Terraform objects.'));
}
