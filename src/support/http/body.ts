import { HttpError } from './errors.ts';

export const tooLarge = (url: URL, maxBytes: number): HttpError =>
  new HttpError(`a reply of more than ${maxBytes / 2 ** 20} MiB`, { type: 'too-large' }, url);

/** The body of a reply from `url`, unless it is larger than `maxBytes`. */
export async function* limited(body: AsyncIterable<Buffer>, url: URL, maxBytes: number): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge(url, maxBytes);
    yield chunk;
  }
}

export async function readBody(body: AsyncIterable<Buffer>, url: URL, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of limited(body, url, maxBytes)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
