import { hasCode } from '../../model/errors.ts';
import { sourceIgnore } from '../ignore.ts';
import type { BucketClient } from './client.ts';

export const ignoreFile = '.sourceignore';

/** As in Flux, a bucket keeps even a `.git` folder. */
const keepAll = '!*';

/** Whether a key is left out. As in Flux, only the `.sourceignore` at the root counts, whatever the prefix. */
export async function bucketIgnore(client: BucketClient, field?: string): Promise<(key: string) => boolean> {
  const text = await client.read(ignoreFile).then(
    ({ content }) => new TextDecoder().decode(content),
    (error: unknown) => {
      if (hasCode(error, 'NoSuchKey')) return '';
      throw error;
    },
  );
  return sourceIgnore(new Map([[ignoreFile, `${keepAll}\n${text}`]]), field);
}
