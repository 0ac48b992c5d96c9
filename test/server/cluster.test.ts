// Who may do what on a cluster, by a real API server's word.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { clusterConsole } from '../../src/kubernetes/console/console.ts';
import { loadPlanKey } from '../../src/kubernetes/records/records.ts';
import { listen } from '../../src/server/listen.ts';
import { createRoutes } from '../../src/server/routes.ts';
import { apiClient, bearer, cookieFrom, ownPage } from '../support/api-client.ts';
import { serviceAccountToken } from '../support/cluster/api.ts';
import { kubeconfigFor } from '../support/cluster/cluster.ts';
import { oidcClient } from '../support/cluster/issuer.ts';
import { addressOf } from '../support/forges/previews.ts';
import { kubernetesWorld, roleBinding } from '../support/worlds/kubernetes.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';

/** A replica that serves every namespace. A whole controller would take over other tests' objects. */
async function replicaOf({ api }) {
  const [stopping, planKey] = [new AbortController(), await loadPlanKey(api, 'nigari-system')];
  const onError = console.error;
  const consoleHome = clusterConsole({
    api,
    ownNamespace: 'nigari-system',
    planKey: () => planKey,
    command: String,
    signal: stopping.signal,
    onError,
  });
  const server = await listen({ host: '127.0.0.1', port: 0 }, createRoutes({ consoleHome, onError }));
  onTestFinished(() => {
    stopping.abort();
    server.close();
  });
  return `http://127.0.0.1:${server.port}`;
}

test("each action takes the user's own rights, by token or through OIDC", async () => {
  const [world, neighbour] = await Promise.all([1, 2].map(() => kubernetesWorld('tofu', { runner: 'process' })));
  const { cluster, namespace } = world;
  const object = { namespace, name: 'app' };
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app'), roleBinding('nigari-approver', { kind: 'User', name: 'oidc:ann' }));
  await neighbour.declare(terraform('theirs'));
  const tokens = {};
  for (const name of ['viewer', 'editor', 'nobody']) {
    await world.declare({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } });
    if (name !== 'nobody')
      await world.declare(roleBinding(`nigari-${name}`, { kind: 'ServiceAccount', name, namespace }));
    tokens[name] = await serviceAccountToken(cluster, namespace, name);
  }
  Object.assign(world.env, { NODE_EXTRA_CA_CERTS: cluster.caFile, NIGARI_OIDC_CLIENT_SECRET: oidcClient.secret });
  // If this certificate went along with a user's token, everybody would be an administrator.
  const certified = await kubeconfigFor(cluster, { user: 'operator', groups: ['system:masters'] });
  const oidc = ['--oidc-issuer', cluster.issuer, '--oidc-client-id', oidcClient.id];
  const url = await addressOf(await world.up('--kubeconfig', certified, '--listen', '127.0.0.1:0', ...oidc));
  const replica = await replicaOf(world);
  const [viewer, editor, nobody] = Object.values(tokens).map((token) => apiClient(url, bearer(token), object));
  const approval = { body: { planId: await world.pending('app') } };
  const statuses = (client, ...ids) =>
    Promise.all(ids.map(async (id) => (await client.attempt(id, id === 'approve' ? approval : {})).status));

  for (const token of ['', 'wrong']) expect(await statuses(apiClient(url, bearer(token)), 'getSession')).toEqual([401]);
  expect(await nobody.call('getSession')).toEqual({
    user: `system:serviceaccount:${namespace}:nobody`,
    home: 'kubernetes',
  });
  expect(await nobody.call('listTerraforms')).toEqual({ items: [] });
  expect((await nobody.send('GET', `/api/v1/terraforms?namespace=${namespace}`)).status).toBe(403);
  expect(await statuses(nobody, 'getTerraform', 'getOverview', 'listRuns')).toEqual([403, 403, 403]);
  expect((await viewer.call('getOverview')).can).toEqual({ approve: false, edit: false, readPlans: false });
  const guarded = [
    'getPlan',
    'getPlanText',
    'listOutputs',
    'listResources',
    'watchLogs',
    'approve',
    'replan',
    'suspend',
    'getPreview',
    'getArchivedRun',
    'importResource',
    'forgetResource',
    'unlock',
    'acceptState',
    'restoreState',
    'clear',
  ];
  expect(await statuses(viewer, ...guarded)).toEqual(guarded.map(() => 403));
  expect(await statuses(editor, 'getPlan', 'resume', 'approve')).toEqual([200, 200, 403]);
  const theirs = { namespace: neighbour.namespace, name: 'theirs' };
  expect((await apiClient(url, bearer(cluster.token)).attempt('getTerraform', theirs)).status).toBe(404);

  const everywhere = apiClient(replica, bearer(tokens.viewer), object);
  expect((await everywhere.call('listTerraforms')).items).toMatchObject([{ metadata: object }]);
  expect((await everywhere.attempt('getTerraform', theirs)).status).toBe(403);
  const read = async (path) => (await everywhere.send('GET', `/api/v1${path}`)).body;
  expect(await read('/search?q=a')).toEqual({ items: [], withheld: [namespace] });
  expect((await read('/rollouts')).waiting).toMatchObject([{ items: [object] }]);
  for (const path of ['/audit', '/rollouts', '/checks', '/search'])
    expect((await read(`${path}?q=a&namespace=${neighbour.namespace}`)).error).toContain('lacks');
  const [fleet, logs] = [await everywhere.watch('watchFleet'), await editor.watch('watchLogs')];
  await expect.poll(() => fleet.events()[0]).toMatchObject({ items: [object] });
  await neighbour.remove('Terraform', 'theirs');
  await world.declare(terraform('brief', { suspend: true }));
  await expect.poll(() => JSON.stringify(fleet.events())).toContain('brief');
  await world.remove('Terraform', 'brief');
  await expect.poll(() => fleet.events().flatMap(({ removed = [] }) => removed)).toEqual([`${namespace}/brief`]);
  await world.remove('RoleBinding', 'nigari-viewer-viewer');
  await world.remove('RoleBinding', 'nigari-editor-editor');

  const { send } = apiClient(url);
  async function toIssuer(next) {
    const start = await send('GET', `/login/oidc?next=${encodeURIComponent(next)}`);
    const [answer] = await once(
      get(`${start.headers.location}&login_hint=ann`, { ca: readFileSync(cluster.caFile) }),
      'response',
    );
    return { cookie: cookieFrom(start), callback: answer.resume().headers.location.slice(url.length) };
  }
  const [first, second] = [await toIssuer('/graph'), await toIssuer('//other.example')];
  for (const cookie of ['', second.cookie]) expect((await send('GET', first.callback, { cookie })).status).toBe(401);
  expect((await send('GET', second.callback, { cookie: second.cookie })).headers.location).toBe('/');
  const signedIn = await send('GET', first.callback, { cookie: first.cookie });
  expect(signedIn.headers.location).toBe('/graph');
  const cookie = cookieFrom(signedIn);
  expect(cookie.length).toBeGreaterThan(4096);
  for (const line of signedIn.headers['set-cookie']) expect(line.length).toBeLessThan(4096);

  const ann = apiClient(replica, { cookie, host: new URL(url).host, ...ownPage }, object);
  expect(await statuses(ann, 'getPlan', 'suspend')).toEqual([200, 403]);
  expect(await ann.call('approve', approval)).toEqual({ approvedBy: 'oidc:ann' });
  await world.applied('app');
  expect((await ann.call('listRuns')).items).toMatchObject([{ approvedBy: 'oidc:ann', result: 'applied' }]);
  await expect.poll(() => [fleet.ended, logs.ended]).toEqual([true, true]);

  expect((await send('POST', '/logout', { cookie, ...ownPage })).status).toBe(204);
  expect(await statuses(ann, 'getSession')).toEqual([401]);
});
