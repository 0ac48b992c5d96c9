import type * as z from 'zod';

/** A registry's answer, or undefined if it is not JSON of the given shape. */
export function readJson<T>(body: Buffer, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch {
    return undefined;
  }
}
