import { withClient, withObject } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { printResult } from '../../output/print.ts';
import { resourceTable } from '../../output/resources.ts';

export async function get(options: GlobalOptions, name?: string): Promise<void> {
  if (name !== undefined) {
    return withObject(options, name, async ({ resource }) =>
      printResult(options, resource, () => resourceTable([resource])),
    );
  }
  const items = await withClient(options, (client) => client.list(options.namespace));
  printResult(options, { items }, () => (items.length ? resourceTable(items) : 'No Terraform objects.'));
}
