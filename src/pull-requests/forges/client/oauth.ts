// OAuth2 access tokens from a refresh token, for the forges that issue them.

import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { UserError } from '../../../support/errors.ts';
import { basicLogin } from '../../../support/http/url.ts';
import type { ForgeSettings } from '../forge.ts';
import { type Credentials, type Grant, keyGroup, plainToken, renewingToken } from './credentials.ts';
import { parseReply, type Send } from './http.ts';

const granted = z.object({
  access_token: z.string().min(1),
  refresh_token: z.string().optional(),
  expires_in: z.number().positive().optional(),
});

interface TokenState {
  refreshToken: string;
  /** The newest refresh token that the Secret is known to have. */
  saved: string;
  access: ReturnType<typeof renewingToken>;
}

/** A refresh token works once, so repositories that share a Secret must share what it was exchanged for. */
const tokenStates = new LRUCache<string, TokenState>({ max: 1000 });

/** OAuth2 if the Secret has the keys that start with `prefix`, and its plain token otherwise. */
export function oauthOrToken(
  settings: ForgeSettings,
  send: Send,
  url: URL,
  prefix: string,
  clientIn: 'body' | 'header' = 'body',
): Credentials {
  const keys = { id: `${prefix}ClientID`, secret: `${prefix}ClientSecret`, refresh: `${prefix}RefreshToken` };
  const client = keyGroup(settings.secret, keys);
  if (!client) return plainToken(settings.secret);
  const { id, secret, refresh } = client;
  const stateKey = (refreshToken: string) => JSON.stringify([url.href, id, secret, refreshToken]);
  const state = tokenStates.get(stateKey(refresh)) ?? {
    refreshToken: refresh,
    saved: refresh,
    access: renewingToken(settings.secret.token?.trim()),
  };
  tokenStates.set(stateKey(refresh), state);

  async function obtain(): Promise<Grant> {
    const form = { grant_type: 'refresh_token', ...(clientIn === 'body' && { client_id: id, client_secret: secret }) };
    const body = new URLSearchParams({ ...form, refresh_token: state.refreshToken }).toString();
    const headers = {
      accept: 'application/json',
      'content-type': 'application/x-www-form-urlencoded',
      ...(clientIn === 'header' && { authorization: basicLogin(id, secret) }),
    };
    // Sent without the signal: cancelling it could lose the new refresh token after the old one was used up.
    const reply = await send({ method: 'POST', url, headers, body });
    if (reply.status !== 200) {
      const advice = reply.status < 500 ? ` Check ${keys.id} and ${keys.secret}, or renew ${keys.refresh}.` : '';
      throw new UserError(`${url.href} gave no access token (HTTP ${reply.status}).${advice}`);
    }
    const grant = parseReply(granted, reply.text, url);
    state.refreshToken = grant.refresh_token || state.refreshToken;
    tokenStates.set(stateKey(state.refreshToken), state);
    return { token: grant.access_token, lifetimeMs: (grant.expires_in ?? Infinity) * 1000 };
  }

  async function save() {
    const { saved, refreshToken } = state;
    if (saved === refreshToken || !settings.onRefreshToken) return;
    state.saved = refreshToken;
    try {
      await settings.onRefreshToken(keys.refresh, refreshToken);
    } catch (error) {
      // The next call tries again.
      state.saved = saved;
      throw error;
    }
  }

  return {
    async token() {
      const token = await state.access.token(obtain);
      await save();
      return token;
    },
    discard: state.access.discard,
  };
}
