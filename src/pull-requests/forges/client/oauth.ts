// OAuth2 access tokens from a refresh token, for GitLab and Gitea.
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { UserError } from '../../../support/errors.ts';
import type { ForgeSettings } from '../forge.ts';
import { type Credentials, type Grant, keyGroup, plainToken, renewing } from './credentials.ts';
import { parseReply, type Send } from './http.ts';

const granted = z.object({
  access_token: z.string().min(1),
  refresh_token: z.string().optional(),
  expires_in: z.number().positive().optional(),
});

interface Chain {
  refreshToken: string;
  /** The newest that the Secret is known to have. */
  saved: string;
  access: ReturnType<typeof renewing>;
}

/** A refresh token works once, so repositories that share a Secret must share what it was exchanged for. */
const chains = new LRUCache<string, Chain>({ max: 1000 });

/** OAuth2 if the Secret has the keys that start with `prefix`, and its plain token otherwise. */
export function oauthOrToken(settings: ForgeSettings, send: Send, url: URL, prefix: string): Credentials {
  const keys = { id: `${prefix}ClientID`, secret: `${prefix}ClientSecret`, refresh: `${prefix}RefreshToken` };
  const client = keyGroup(settings.secret, keys);
  if (!client) return plainToken(settings.secret);
  const { id, secret, refresh } = client;
  const chainKey = (refreshToken: string) => JSON.stringify([url.href, id, secret, refreshToken]);
  const chain = chains.get(chainKey(refresh)) ?? {
    refreshToken: refresh,
    saved: refresh,
    access: renewing(settings.secret.token?.trim()),
  };
  chains.set(chainKey(refresh), chain);

  async function obtain(): Promise<Grant> {
    const form = { grant_type: 'refresh_token', client_id: id, client_secret: secret };
    const body = new URLSearchParams({ ...form, refresh_token: chain.refreshToken }).toString();
    const headers = { accept: 'application/json', 'content-type': 'application/x-www-form-urlencoded' };
    // Without the signal: to hang up now would lose the only refresh token that still works.
    const reply = await send({ method: 'POST', url, headers, body });
    if (reply.status !== 200) {
      const advice = reply.status < 500 ? ` Check ${keys.id} and ${keys.secret}, or renew ${keys.refresh}.` : '';
      throw new UserError(`${url.href} gave no access token (HTTP ${reply.status}).${advice}`);
    }
    const grant = parseReply(granted, reply.text, url);
    chain.refreshToken = grant.refresh_token || chain.refreshToken;
    chains.set(chainKey(chain.refreshToken), chain);
    return { token: grant.access_token, lifetimeMs: (grant.expires_in ?? Infinity) * 1000 };
  }

  async function save() {
    const { saved, refreshToken } = chain;
    if (saved === refreshToken || !settings.onRefreshToken) return;
    chain.saved = refreshToken;
    try {
      await settings.onRefreshToken(keys.refresh, refreshToken);
    } catch (error) {
      // The next call tries again.
      chain.saved = saved;
      throw error;
    }
  }

  return {
    async token() {
      const token = await chain.access.token(obtain);
      await save();
      return token;
    },
    discard: chain.access.discard,
  };
}
