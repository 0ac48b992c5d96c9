import { search } from '../../../client/search.ts';
import { UserError } from '../../../support/errors.ts';
import { withClient } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { note, printResult, table } from '../../output/print.ts';

export const searchCommand = (options: GlobalOptions & { limit: number }, ...words: string[]) =>
  withClient(options, async (client) => {
    const text = words.join(' ').trim();
    if (!text) throw new UserError('Give a part of an address, a type, an ID or a version to search for.');
    const found = await search(client, text, options);
    const rows = found.items.map(({ namespace, name, address, id }) => [namespace, name, address, id]);
    printResult(options, found, () =>
      rows.length ? table([['NAMESPACE', 'NAME', 'ADDRESS', 'ID'], ...rows]) : 'Nothing matches.',
    );
    if (found.truncated) note(`There are more than ${options.limit} matches. Narrow the search, or raise --limit.`);
  });
