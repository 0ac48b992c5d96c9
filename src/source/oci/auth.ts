// Answers a registry's 401: with the password itself, or with a token from the service that the registry names.

import * as z from 'zod';
import { UserError } from '../../support/errors.ts';
import { httpUrl, shownUrl } from '../../support/http/url.ts';
import { readJson } from '../../support/json.ts';
import type { Connection } from '../fetch/connection.ts';
import { httpGet } from '../http.ts';
import type { Repository } from './url.ts';

const headerValue = z.string().regex(/^[\x21-\x7e]*$/);
const tokenReply = z.object({ token: headerValue, access_token: headerValue }).partial();

/** The parameters of the Bearer challenge in a `WWW-Authenticate` header, if it has one. */
export function bearerChallenge(header: string): Map<string, string> | undefined {
  let bearer: Map<string, string> | undefined;
  const items = header.matchAll(/([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g);
  for (const [, name = '', inQuotes, bare] of items) {
    const value = inQuotes?.replace(/\\(.)/g, '$1') ?? bare;
    if (value !== undefined) bearer?.set(name.toLowerCase(), value);
    else if (bearer) break;
    else if (name.toLowerCase() === 'bearer') bearer = new Map();
  }
  return bearer;
}

export function denied({ name }: Repository, basic: string | undefined): UserError {
  const fix = basic
    ? 'Check url, and that the login in secretRef is right and may pull it.'
    : 'Check url, or name a Secret with a login in secretRef.';
  return new UserError(`The registry denied access to ${name}. ${fix}`);
}

/** The `Authorization` header to try next. */
export async function answerChallenge(
  header: string,
  repository: Repository,
  basic: string | undefined,
  connection: Connection,
): Promise<string | undefined> {
  const challenge = bearerChallenge(header);
  if (!challenge) return basic;
  const realm = httpUrl(challenge.get('realm') ?? '');
  if (!realm || (repository.api.protocol === 'https:' && realm.protocol !== 'https:')) {
    throw new UserError(`${repository.host} names a token service that is not HTTPS. Check the registry's settings.`);
  }
  const service = challenge.get('service');
  if (service) realm.searchParams.set('service', service);
  realm.searchParams.set('scope', `repository:${repository.path}:pull`);

  const reply = await httpGet(realm, { ...connection, authorization: basic, maxBytes: 2 ** 20 });
  if (reply.status === 401 || reply.status === 403) throw denied(repository, basic);
  const answer = reply.status === 200 ? readJson(reply.body, tokenReply) : undefined;
  const token = answer?.token || answer?.access_token;
  if (token) return `Bearer ${token}`;
  throw new UserError(`${shownUrl(realm)} gave no token (HTTP ${reply.status}). Check the registry's health.`);
}
