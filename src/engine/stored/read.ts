// Reads state as its backend stores it. The engine cannot: whatever it prints carries its own version.

import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { sendHttp } from '../../support/http/client.ts';
import { isSuccess } from '../../support/http/request.ts';
import { basicLogin } from '../../support/http/url.ts';
import { type BackendPlace, patience, setting } from './place.ts';

function localState(place: BackendPlace): Promise<string> {
  const path =
    place.workspace === 'default'
      ? [setting(place, 'path') ?? 'terraform.tfstate']
      : [setting(place, 'workspace_dir') ?? 'terraform.tfstate.d', place.workspace, 'terraform.tfstate'];
  return readFile(resolve(place.cwd, ...path), 'utf8');
}

async function httpState(place: BackendPlace): Promise<string> {
  const address = new URL(setting(place, 'address', 'TF_HTTP_ADDRESS') ?? '');
  const user = setting(place, 'username', 'TF_HTTP_USERNAME') ?? decodeURIComponent(address.username);
  const password = setting(place, 'password', 'TF_HTTP_PASSWORD') ?? decodeURIComponent(address.password);
  const headers = new Headers((place.config.headers ?? {}) as Record<string, string>);
  if (user) headers.set('authorization', basicLogin(user, password));
  Object.assign(address, { username: '', password: '' });
  const reply = await sendHttp({
    url: address,
    headers: Object.fromEntries(headers),
    env: place.env,
    signal: patience(place),
    redirects: 'any-origin',
    gzip: true,
    retries: 2,
  });
  if (!isSuccess(reply)) throw new Error(`The server answered with HTTP ${reply.status}.`);
  return new TextDecoder().decode(reply.body);
}

const readers: Record<string, (place: BackendPlace) => Promise<string>> = {
  local: localState,
  http: httpState,
  kubernetes: async (place) => (await import('./kubernetes.ts')).kubernetesState(place),
  s3: async (place) => (await import('./s3.ts')).s3State(place),
};

/** Nothing, for a backend that nigari cannot read. */
export const storedState = (type: string, place: BackendPlace): Promise<string> | undefined => readers[type]?.(place);
