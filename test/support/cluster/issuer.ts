// A mock of an identity provider: the code flow of OpenID Connect Core 1.0 with Discovery 1.0, and PKCE (RFC 7636).
// Instead of showing a form, it signs in whoever `login_hint` names.
import { createHash, generateKeyPairSync, randomBytes, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Cluster } from './cluster.ts';

/** Like Google's, they hold characters that RFC 6749 has a client encode in a Basic header. */
export const oidcClient = { id: '42-console.apps.example.com', secret: 'client-secret_1' };

interface IssuerOptions {
  /** `token_endpoint_auth_methods_supported`. With null the metadata lacks it, which stands for Basic. */
  methods?: string[] | null;
  /** The one method that the client was registered with, for an issuer that holds it to that. */
  registered?: string;
  /** Google does not decode the values in a Basic header, although it lists the method. */
  decodesBasic?: boolean;
}

export const issuerFlags = ({ issuer, caFile }: Cluster) => ({
  'oidc-issuer-url': issuer,
  'oidc-client-id': oidcClient.id,
  'oidc-ca-file': caFile,
  'oidc-signing-algs': 'RS256',
  'oidc-username-prefix': 'oidc:',
  'oidc-groups-claim': 'groups',
});

const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** By default it treats clients as Google does. It returns the way to stop it. */
export async function startIssuer(
  { issuer, dir }: Pick<Cluster, 'issuer' | 'dir'>,
  { methods = ['client_secret_post', 'client_secret_basic'], registered, decodesBasic }: IssuerOptions = {},
): Promise<() => void> {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const requests = new Map<string, URLSearchParams>();
  const documents: Record<string, object> = {
    '/.well-known/openid-configuration': {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
      response_types_supported: ['code'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['RS256'],
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: methods ?? undefined,
    },
    '/keys': { keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'only', use: 'sig', alg: 'RS256' }] },
  };

  function authorize(query: URLSearchParams): string {
    const back = new URL(query.get('redirect_uri') ?? '');
    const valid =
      query.get('response_type') === 'code' &&
      query.get('client_id') === oidcClient.id &&
      query.get('code_challenge_method') === 'S256' &&
      query.get('scope')?.split(' ').includes('openid');
    const code = randomUUID();
    requests.set(code, query);
    back.search = String(
      new URLSearchParams({ ...(valid ? { code } : { error: 'invalid_request' }), state: query.get('state') ?? '' }),
    );
    return back.href;
  }

  function isClient(form: URLSearchParams, authorization?: string): boolean {
    const method = authorization ? 'client_secret_basic' : form.has('client_secret') ? 'client_secret_post' : 'none';
    if (!(methods ?? ['client_secret_basic']).includes(method) || (registered ?? method) !== method) return false;
    const [id, secret] = authorization
      ? atob(authorization.replace('Basic ', ''))
          .split(':')
          .map((value) => (decodesBasic ? decodeURIComponent(value) : value))
      : [form.get('client_id'), form.get('client_secret')];
    return id === oidcClient.id && (method === 'none' || secret === oidcClient.secret);
  }

  function redeem(form: URLSearchParams, authorization?: string): [number, object] {
    if (!isClient(form, authorization)) return [401, { error: 'invalid_client' }];
    const asked = requests.get(form.get('code') ?? '');
    requests.delete(form.get('code') ?? '');
    const challenge = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url');
    if (asked?.get('code_challenge') !== challenge || asked.get('redirect_uri') !== form.get('redirect_uri'))
      return [400, { error: 'invalid_grant' }];
    const iat = Math.floor(Date.now() / 1000);
    // As in a large company: too many groups for one cookie.
    const groups = Array.from({ length: 100 }, () => randomBytes(24).toString('base64url'));
    const claims = { iss: issuer, aud: oidcClient.id, sub: asked.get('login_hint'), nonce: asked.get('nonce'), groups };
    const signed = `${encode({ alg: 'RS256', kid: 'only' })}.${encode({ ...claims, iat, exp: iat + 600 })}`;
    const idToken = `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
    return [200, { token_type: 'Bearer', access_token: randomUUID(), id_token: idToken }];
  }

  const tls = { key: readFileSync(join(dir, 'server.key')), cert: readFileSync(join(dir, 'server.crt')) };
  const server = createServer(tls, async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '/', issuer);
    if (pathname === '/authorize') return response.writeHead(302, { location: authorize(searchParams) }).end();
    const [status, body] =
      pathname === '/token'
        ? redeem(new URLSearchParams(await text(request)), request.headers.authorization)
        : [documents[pathname] ? 200 : 404, documents[pathname] ?? {}];
    return response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(Number(new URL(issuer).port), '127.0.0.1').unref(), 'listening');
  return () => {
    server.close();
    server.closeAllConnections();
  };
}
