// The console's client at an OIDC issuer, and how it proves itself there.
import type { AuthorizationCodeGrantChecks, ServerMetadata } from 'openid-client';
import { messageOf } from '../../support/errors.ts';
import { fetchText } from '../../support/http/adapters.ts';
import { HttpError } from '../../support/http/errors.ts';
import { refusal } from '../http.ts';

export interface OidcClientSettings {
  issuer: string;
  clientId: string;
  clientSecret?: string;
}

/** In order of preference. Google lists both, but does not decode the ID and secret in a Basic header. */
const secretMethods = ['client_secret_post', 'client_secret_basic'] as const;

function methodsOf(metadata: ServerMetadata) {
  const { token_endpoint_auth_methods_supported: listed = ['client_secret_basic'] } = metadata;
  const usable = secretMethods.filter((method) => listed.includes(method));
  if (usable.length) return usable;
  throw refusal(502, `The OIDC issuer takes neither ${secretMethods.join(' nor ')}. It lists: ${listed.join(', ')}.`);
}

/** openid-client wraps a failed request in an error that says only "something went wrong". */
const reasonIn = (error: unknown) =>
  messageOf(error instanceof Error && error.cause instanceof HttpError ? error.cause : error);

/** The issuer's error code, if it has refused the client and not the user's code. */
function clientRefusalIn(failure: unknown): string | undefined {
  const { error = 'HTTP 401', status } = failure as { error?: string; status?: number };
  return status === 401 || ['invalid_client', 'unauthorized_client'].includes(error) ? error : undefined;
}

export async function discoverClient({ issuer, clientId, clientSecret }: OidcClientSettings) {
  const oidc = await import('openid-client');
  const discovered = await oidc
    .discovery(new URL(issuer), clientId, undefined, oidc.None(), { [oidc.customFetch]: fetchText })
    .catch((error: unknown) => {
      throw refusal(502, `The OIDC issuer's configuration cannot be read: ${reasonIn(error)}`);
    });
  const metadata = discovered.serverMetadata();
  const authentications = { client_secret_post: oidc.ClientSecretPost, client_secret_basic: oidc.ClientSecretBasic };
  let configs = clientSecret
    ? methodsOf(metadata).map((method) => {
        const config = new oidc.Configuration(metadata, clientId, undefined, authentications[method](clientSecret));
        return Object.assign(config, { [oidc.customFetch]: fetchText });
      })
    : [discovered];

  /** Some issuers hold a client to the method that it was registered with, which their metadata cannot tell. */
  async function idTokenFor(callback: URL, checks: AuthorizationCodeGrantChecks): Promise<string> {
    let code: string | undefined;
    for (const config of configs) {
      try {
        const { id_token: token = '' } = await oidc.authorizationCodeGrant(config, callback, checks);
        configs = [config, ...configs.filter((other) => other !== config)];
        return token;
      } catch (error) {
        code = clientRefusalIn(error);
        if (!code) throw refusal(401, `The sign-in failed: ${reasonIn(error)}`);
      }
    }
    throw refusal(401, `The sign-in failed: the issuer refused the client (${code}). Check its ID and secret.`);
  }

  const authorizationUrl = (request: Record<string, string>) => oidc.buildAuthorizationUrl(discovered, request);
  return { oidc, authorizationUrl, idTokenFor };
}

export type OidcClient = Awaited<ReturnType<typeof discoverClient>>;
