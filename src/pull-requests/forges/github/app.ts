// Installation tokens of a GitHub App.
import { createPrivateKey, type KeyObject, sign } from 'node:crypto';
import * as z from 'zod';
import { UserError } from '../../../support/errors.ts';
import { serverTime } from '../../../support/http/retry.ts';
import { type Credentials, type Grant, keyGroup, plainToken, renewingToken } from '../client/credentials.ts';
import { parseReply, path, type Send } from '../client/http.ts';
import type { ForgeSettings } from '../forge.ts';
import { time } from '../shared.ts';

/** The one version that github.com and every supported Enterprise Server have in common. */
export const versionHeader = { 'x-github-api-version': '2022-11-28' };

const keys = { id: 'githubAppID', installation: 'githubAppInstallationID', pem: 'githubAppPrivateKey' };

export function appOrToken({ secret, signal }: ForgeSettings, send: Send, root: string): Credentials {
  const app = keyGroup(secret, keys);
  if (!app) return plainToken(secret);
  const { id, installation } = app;
  if (!/^\d+$/.test(installation)) throw new UserError(`${keys.installation} in the forge's Secret must be a number.`);
  const key = privateKey(app.pem);

  async function asApp<T>(method: string, route: string, schema: z.ZodType<T>) {
    const url = new URL(root + route);
    const headers = {
      accept: 'application/vnd.github+json',
      authorization: `Bearer ${appToken(id, key)}`,
      ...versionHeader,
    };
    const reply = await send({ method, url, headers, signal });
    if (reply.status < 300) return { ...parseReply(schema, reply.text, url), now: serverTime(reply) };
    const advice = reply.status < 500 ? ` Check ${Object.values(keys).join(', ')} and this machine's clock.` : '';
    throw new UserError(`${url.href} did not accept the GitHub App (HTTP ${reply.status}).${advice}`);
  }

  async function obtain(): Promise<Grant> {
    const route = path`/app/installations/${installation}/access_tokens`;
    const grant = await asApp('POST', route, z.object({ token: z.string().min(1), expires_at: time }));
    return { token: grant.token, lifetimeMs: grant.expires_at - grant.now };
  }

  const access = renewingToken();
  return {
    token: () => access.token(obtain),
    discard: access.discard,
    login: async () => `${(await asApp('GET', '/app', z.object({ slug: z.string() }))).slug}[bot]`,
  };
}

function privateKey(pem: string): KeyObject {
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'rsa') return key;
  } catch {
    // OpenSSL's message would not say which key is meant.
  }
  throw new UserError(`${keys.pem} in the forge's Secret must be the App's RSA private key, in PEM.`);
}

/** A JWT, dated back to allow for clocks that differ. GitHub accepts none that lasts more than ten minutes. */
function appToken(id: string, key: KeyObject): string {
  const now = Math.floor(Date.now() / 1000);
  const claims = { iat: now - 60, exp: now + 480, iss: /^\d+$/.test(id) ? Number(id) : id };
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const signed = `${encode({ alg: 'RS256', typ: 'JWT' })}.${encode(claims)}`;
  return `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
}
