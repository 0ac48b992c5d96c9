import * as z from 'zod';
import { UserError } from '../../support/errors.ts';
import { basicLogin } from '../../support/http/url.ts';
import { readJson } from '../../support/json.ts';
import { canonicalHost, type Repository } from './url.ts';

const login = z.object({ username: z.string(), password: z.string(), auth: z.string() }).partial();
const dockerConfig = z.object({ auths: z.record(z.string(), login) });

const fix = 'Make it with kubectl create secret docker-registry.';

/** The `Basic` header for a repository, from a Secret of the type `kubernetes.io/dockerconfigjson`. */
export function basicCredentials(secret: Record<string, Buffer>, { host, path }: Repository): string {
  const [best] = Object.entries(loginsIn(secret))
    .map(([key, entry]) => ({ scope: scopeOf(key), ...entry }))
    .filter(({ scope }) => `${host}/${path}/`.startsWith(scope))
    .sort((a, b) => b.scope.length - a.scope.length);
  if (best?.auth) return `Basic ${Buffer.from(best.auth, 'base64').toString('base64')}`;
  if (best?.username) return basicLogin(best.username, best.password ?? '');
  throw new UserError(`The Secret in secretRef has no user name and password for ${host}. ${fix}`);
}

function loginsIn(secret: Record<string, Buffer>) {
  const config = readJson(secret['.dockerconfigjson'] ?? '', dockerConfig);
  if (config) return config.auths;
  throw new UserError(`The Secret in secretRef has no valid .dockerconfigjson key. ${fix}`);
}

/** `host/` or `host/path/`. Docker writes some keys as URLs of the API, such as `https://index.docker.io/v1/`. */
function scopeOf(key: string): string {
  const [host = '', ...rest] = key.replace(/^https?:\/\//, '').split('/');
  const parts = rest.filter((part, index) => part !== '' && !(index === 0 && /^v[12]$/.test(part)));
  return `${[canonicalHost(host), ...parts].join('/')}/`;
}
