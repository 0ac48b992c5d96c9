// What all routes share: their context, and the ways to answer.
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { HttpBindings } from '@hono/node-server';
import type { Context as HonoContext } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type * as z from 'zod';
import { structureIn, toJson } from '../support/json.ts';
import { flatMapInSlices } from '../support/slices.ts';
import type { Visitor } from './console-home.ts';

export interface Env {
  Bindings: HttpBindings;
  Variables: {
    visitor: Visitor;
    /** Checks the sign-in again, for a request that lasts. */
    stillSignedIn(): Promise<boolean>;
  };
}

export type Context = HonoContext<Env>;

export const refusal = (status: ContentfulStatusCode, message: string) => new HTTPException(status, { message });

export const takesGzip = (c: Context): boolean =>
  /(^|,)\s*gzip\s*(,|$|;\s*q=(?!0(\.0*)?\s*(,|$)))/.test(c.req.header('accept-encoding') ?? '');

export async function send(c: Context, type: string, content: string | Buffer, status: ContentfulStatusCode = 200) {
  const packed = content.length > 2000 && takesGzip(c);
  const body = packed ? await promisify(gzip)(content) : Buffer.from(content);
  return c.body(new Uint8Array(body), status, {
    'content-type': type,
    vary: 'accept-encoding',
    ...(packed && { 'content-encoding': 'gzip' }),
  });
}

export const sendJson = (c: Context, value: unknown, status?: ContentfulStatusCode) =>
  send(c, 'application/json', toJson(value), status);

/** Sends `{ items }`, for a list that may be long. */
export const sendItems = async (c: Context, items: unknown[]) =>
  send(c, 'application/json', `{"items":[${(await flatMapInSlices(items, (item) => [toJson(item)])).join()}]}`);

export const sendText = (c: Context, text: string) => send(c, 'text/plain; charset=utf-8', text);

export async function bodyOf<T>(c: Context, shape: z.ZodType<T>, example: string): Promise<T> {
  const { data } = shape.safeParse(structureIn(await c.req.text()));
  if (data === undefined) throw refusal(400, `Send JSON such as ${example}.`);
  return data;
}
