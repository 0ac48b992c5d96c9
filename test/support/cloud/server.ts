// A mock of Terraform Cloud and Enterprise, written from their published API. Remote runs use the real engine.
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { certificate, listen } from '../git/servers.ts';
import { newId, refusal, route } from './api.ts';
import { isListing, rateLimits } from './rate-limit.ts';
import { runRoutes } from './runs.ts';
import { addWorkspace, workspaceRoutes } from './workspaces.ts';

/** Options: `apiVersion`, `savedPlans: false` for a release that knows none, and the `mode` of new workspaces. */
export async function cloudServer({ dir, engine }, options = {}) {
  const tls = certificate();
  const signed = new Map();
  const cloud = {
    apiVersion: '2.6',
    savedPlans: true,
    mode: 'remote',
    ...options,
    engine,
    dir: join(dir, 'cloud'),
    caFile: join(dir, 'cloud-ca.pem'),
    organization: 'acme',
    token: `${newId('secret')}.atlasv1.${newId('part')}`,
    workspaces: [],
    versions: [],
    runs: [],
    limits: rateLimits(),
    /** Called with each new run, before it plans. */
    onRun: (_run) => {},
    /** An address that needs no token, like those of the service's object store. */
    sign(handler) {
      const key = newId('object');
      signed.set(key, handler);
      return `https://${cloud.hostname}/objects/${key}`;
    },
    workspace: (name, attributes?) => addWorkspace(cloud, name, attributes),
  };
  writeFileSync(cloud.caFile, tls.cert);
  const routes = { 'GET ping': () => ({ status: 204 }), ...workspaceRoutes(cloud), ...runRoutes(cloud) };

  async function answer(request) {
    const { pathname: path, searchParams: query } = new URL(request.url, `https://${cloud.hostname}`);
    const body = await buffer(request);
    if (path === '/.well-known/terraform.json') {
      return { status: 200, type: 'application/json', json: { 'tfe.v2': '/api/v2/', 'tfe.v2.1': '/api/v2/' } };
    }
    if (path.startsWith('/objects/')) return { status: 200, bytes: signed.get(path.slice(9))({ body, query }) };
    if (request.headers.authorization !== `Bearer ${cloud.token}`) return refusal(401, 'unauthorized');
    const data = body.length ? JSON.parse(body)?.data : undefined;
    const name = path.replace('/api/v2/', '');
    const { allowed, headers } = cloud.limits[isListing(request.method, name) ? 'listings' : 'requests'].take();
    const reply = allowed ? route(routes, request.method, name, { data, query }) : refusal(429, 'Too many requests');
    return { ...reply, headers };
  }

  const server = createServer(tls, async (request, response) => {
    const reply = await answer(request).catch((error) => (error.status ? error : Promise.reject(error)));
    response.writeHead(reply.status, {
      'content-type': reply.type ?? 'application/vnd.api+json',
      'tfp-api-version': cloud.apiVersion,
      'tfp-appname': 'HCP Terraform',
      ...reply.headers,
      ...(reply.location ? { location: reply.location } : {}),
    });
    response.end(reply.json ? JSON.stringify(reply.json) : reply.bytes);
  });
  cloud.hostname = `127.0.0.1:${await listen(server)}`;
  onTestFinished(() => {
    for (const run of cloud.runs) run.child?.kill('SIGKILL');
  });
  return cloud;
}
