import pLimit from 'p-limit';

/** On a cluster each piece of work is a request or two, so only a few run at once. */
export function inParallel<T, R>(items: T[], work: (item: T) => Promise<R> | R): Promise<R[]> {
  const limit = pLimit(8);
  return Promise.all(items.map((item) => limit(() => work(item))));
}
