import * as z from 'zod';
import type { Reply } from './http.ts';

/** How a forge splits a list into pages. */
export interface Paging {
  sizeParameter: string;
  size: number;
  itemsOf<T>(item: z.ZodType<T>): z.ZodType<T[]>;
  /**
   * Only the query of the next page is used: behind a proxy, a forge names its public address, which may differ from
   * apiUrl. `count` is the number of items on this page.
   */
  nextQuery(reply: Reply, url: URL, count: number): string | undefined;
}

export function queryWith(url: URL, name: string, value: string | number): string {
  const query = new URLSearchParams(url.search);
  query.set(name, String(value));
  return query.toString();
}

/** A page is a bare list, and a header leads to the next. */
export const linkPaging = (sizeParameter: string): Paging => ({
  sizeParameter,
  size: 100,
  itemsOf: (item) =>
    z
      .array(item)
      .nullable()
      .transform((items) => items ?? []),
  nextQuery({ headers }, url) {
    const link = /<[^<>?]*\?([^<>]*)>\s*;\s*rel="?next\b/.exec(headers.link ?? '')?.[1];
    const page = headers['x-next-page'];
    return link || !page ? link : queryWith(url, 'page', page);
  },
});
