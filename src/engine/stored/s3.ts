// The client gets the endpoint and the keys that the engine was given, and looks nowhere else.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { minioTransport } from '../../support/http/adapters.ts';
import { sendHttp } from '../../support/http/client.ts';
import type { HttpRequest } from '../../support/http/request.ts';
import { bareHost } from '../../support/http/url.ts';
import { s3Key } from './location.ts';
import { type BackendPlace, patience, setting } from './place.ts';

const requestSettings = (place: BackendPlace) => ({ env: place.env, signal: patience(place), retries: 2 });

interface Keys {
  accessKey?: string;
  secretKey?: string;
  sessionToken?: string;
}

const regionOf = (place: BackendPlace) => setting(place, 'region', 'AWS_REGION', 'AWS_DEFAULT_REGION') ?? 'us-east-1';

function endpointOf(place: BackendPlace, service: 's3' | 'sts'): URL {
  const endpoints = { ...place, config: (place.config.endpoints ?? {}) as Record<string, unknown> };
  const name = service.toUpperCase();
  const given =
    setting(endpoints, service) ??
    setting(place, service === 's3' ? 'endpoint' : 'sts_endpoint') ??
    setting(endpoints, service, `AWS_ENDPOINT_URL_${name}`, `AWS_${name}_ENDPOINT`, 'AWS_ENDPOINT_URL') ??
    `${service}.${regionOf(place)}.amazonaws.com${regionOf(place).startsWith('cn-') ? '.cn' : ''}`;
  return new URL(given.includes('://') ? given : `https://${given}`);
}

/** One profile of a shared credentials file. */
function keysInProfile(file: string, profile: string): Keys {
  const sections = file.split(/^\s*\[/m).slice(1);
  const section = sections.find((body) => body.slice(0, body.indexOf(']')).trim() === profile) ?? '';
  const value = (name: string) => new RegExp(`^\\s*aws_${name}[ \\t]*=[ \\t]*(\\S+)`, 'im').exec(section)?.[1];
  return {
    accessKey: value('access_key_id'),
    secretKey: value('secret_access_key'),
    sessionToken: value('session_token'),
  };
}

/** What a service account's role gives a pod on EKS. */
async function webIdentityKeys(place: BackendPlace, RoleArn: string, tokenFile: string): Promise<Keys> {
  const body = new URLSearchParams({
    Action: 'AssumeRoleWithWebIdentity',
    Version: '2011-06-15',
    RoleArn,
    RoleSessionName: place.env.AWS_ROLE_SESSION_NAME || 'nigari',
    WebIdentityToken: readFileSync(resolve(place.cwd, tokenFile), 'utf8').trim(),
  });
  const reply = await sendHttp({
    ...requestSettings(place),
    url: endpointOf(place, 'sts'),
    method: 'POST',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: body.toString(),
  });
  const value = (name: string) => new RegExp(`<${name}>([^<]+)<`).exec(reply.body.toString())?.[1];
  return { accessKey: value('AccessKeyId'), secretKey: value('SecretAccessKey'), sessionToken: value('SessionToken') };
}

async function keysOf(place: BackendPlace): Promise<Keys> {
  const { env, config, cwd } = place;
  if (config.access_key) {
    const [accessKey, secretKey, sessionToken] = ['access_key', 'secret_key', 'token'].map((it) => setting(place, it));
    return { accessKey, secretKey, sessionToken };
  }
  if (env.AWS_ACCESS_KEY_ID && !config.profile)
    return {
      accessKey: env.AWS_ACCESS_KEY_ID,
      secretKey: env.AWS_SECRET_ACCESS_KEY,
      sessionToken: env.AWS_SESSION_TOKEN,
    };
  if (env.AWS_ROLE_ARN && env.AWS_WEB_IDENTITY_TOKEN_FILE && !config.profile)
    return webIdentityKeys(place, env.AWS_ROLE_ARN, env.AWS_WEB_IDENTITY_TOKEN_FILE);
  const [listed] = (config.shared_credentials_files as string[] | null) ?? [];
  const path = listed ?? setting(place, 'shared_credentials_file', 'AWS_SHARED_CREDENTIALS_FILE');
  const file = resolve(cwd, (path ?? join('~', '.aws', 'credentials')).replace(/^~/, env.HOME ?? '~'));
  const profile = setting(place, 'profile', 'AWS_PROFILE') ?? 'default';
  return existsSync(file) ? keysInProfile(readFileSync(file, 'utf8'), profile) : {};
}

/** Nothing, if no keys are found. */
export async function s3Client(place: BackendPlace, settings: Omit<HttpRequest, 'url'> = requestSettings(place)) {
  const [{ Client }, keys] = await Promise.all([import('minio'), keysOf(place)]);
  if (!keys.accessKey) return undefined;
  const endpoint = endpointOf(place, 's3');
  return new Client({
    endPoint: bareHost(endpoint),
    port: Number(endpoint.port),
    useSSL: endpoint.protocol === 'https:',
    region: regionOf(place),
    ...keys,
    transport: minioTransport(settings),
    retryOptions: { disableRetry: true },
  });
}

export async function s3State(place: BackendPlace): Promise<string> {
  const client = await s3Client(place);
  if (!client) throw new Error('Only the engine can get its credentials.');
  const name = s3Key(setting(place, 'key') ?? '', place.workspace, place.config);
  return text(await client.getObject(setting(place, 'bucket') ?? '', name));
}
