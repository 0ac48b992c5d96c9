// The console on a real API server, and with a run at the mock of Terraform Cloud.
import { expect, test } from 'vitest';
import { cloudServer } from '../support/cloud/server.ts';
import { serviceAccountToken } from '../support/cluster/api.ts';
import { oidcClient } from '../support/cluster/issuer.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { kubernetesWorld, roleBinding } from '../support/worlds/kubernetes.ts';
import { layers, objects } from '../support/worlds/layers.ts';
import { greeting, terraform, terraformSet } from '../support/worlds/manifests.ts';
import { openConsole, signedInConsole, textOf } from './console.ts';

test('on Kubernetes a viewer reads, an editor acts, and an approver who signs in through OIDC approves', async () => {
  const world = await kubernetesWorld('tofu', { runner: 'process' });
  const { cluster, namespace } = world;
  await world.commit({ ...layers, 'more/one/main.tf': greeting() });
  await world.declare(
    ...objects('10.0.0.0/16').slice(0, 2),
    terraformSet('more', { include: ['more/*'], spec: { suspend: true } }),
    roleBinding('nigari-approver', { kind: 'User', name: 'oidc:ann' }),
  );
  const tokens = {};
  for (const name of ['viewer', 'editor']) {
    await world.declare(
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } },
      roleBinding(`nigari-${name}`, { kind: 'ServiceAccount', name, namespace }),
    );
    tokens[name] = await serviceAccountToken(cluster, namespace, name);
  }
  Object.assign(world.env, { NODE_EXTRA_CA_CERTS: cluster.caFile, NIGARI_OIDC_CLIENT_SECRET: oidcClient.secret });
  const opened = await openConsole(world, '--oidc-issuer', cluster.issuer, '--oidc-client-id', oidcClient.id);
  const { page, main, link, button, notices, region, signIn, inspect, faults } = opened;
  const net = `/terraforms/${namespace}/net`;
  await world.pending('net');
  const rollout = `/rollouts/${(await world.json('rollout', 'show')).id}`;

  await signIn(tokens.viewer);
  await link('0 Needs my approval').waitFor();
  await link('1 Waiting for a dependency').waitFor();
  await inspect('cluster-fleet');
  await link('Sets').click();
  await textOf(region(`${namespace}/more`)).toMatch(/Ready.*1 object/s);
  await page.goto(`${net}/plan`);
  await textOf(main).toMatch(/Not allowed.*terraformruns\/plan/s);
  await link('Recovery').click();
  await textOf(main).toContain('To act, you need the right to edit');
  expect(await main.getByRole('button').count()).toBe(0);
  await page.goto(rollout);
  await textOf(main).toMatch(/not allowed to approve.*Not allowed/s);
  expect(await main.innerText()).not.toContain('10.0.0');

  await signIn(tokens.editor);
  await page.goto(`${net}/plan`);
  await textOf(region('Summary')).toContain('You are not allowed to approve it.');
  await button('Replan').click();
  await textOf(notices).toContain('The new plan has changes');
  const forced = await page.request.post(`/api/v1${rollout}/approve`, {
    headers: { 'x-nigari-request': '1' },
    data: {},
  });
  expect([forced.ok(), await forced.text()]).toEqual([false, expect.stringContaining('Approving is forbidden')]);
  await button('Sign out').click();

  // The mock issuer has no form, and signs in whoever the address names.
  await page.route('/login/oidc?*', async (route) => {
    const response = await route.fetch({ maxRedirects: 0 });
    const headers = response.headers();
    await route.fulfill({ response, headers: { ...headers, location: `${headers.location}&login_hint=ann` } });
  });
  await link('Sign in with single sign-on').click();
  await textOf(page.locator('.user')).toBe('oidc:ann');
  await link('1 Needs my approval').waitFor();
  await page.goto(rollout);
  await textOf(region('Step 2')).toContain('10.0.0.10');
  await button('Approve…').click();
  await button('Approve this rollout').click();
  await textOf(region('Summary')).toContain('2 of 2 objects done');
  await page.goto('/search?q=database');
  await textOf(main).toContain(`${namespace}/data`);
  await link('Audit').click();
  await textOf(main).toMatch(/data, run 1.*oidc:ann, in rollout-.*net, run 1/s);
  await link(`Log of run 1 of ${namespace}/net`).click();
  await textOf(region('Log')).toMatch(/Run 1: apply.*Apply complete!/s);
  await link('Recovery').click();
  await textOf(region('State snapshots')).toContain('Snapshot 1');
  expect(await main.getByRole('button').count()).toBe(0);

  await signIn(tokens.editor);
  await page.goto(`${net}/recovery`);
  await button('Restore… snapshot 1').click();
  await button('Restore it').click();
  await textOf(region('Earlier actions')).toMatch(/restore by system:serviceaccount:\S+:editor.*already that of/s);
  expect(faults.filter((fault) => !fault.startsWith(cluster.issuer))).toEqual([]);
});

test('a run at Terraform Cloud is read, linked and approved', async () => {
  const world = embeddedWorld();
  const cloud = await cloudServer(world);
  const { hostname, organization, token } = cloud;
  world.env.SSL_CERT_FILE = cloud.caFile;
  cloud.workspace('app', { 'working-directory': 'app' });
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app', { cloud: { hostname, organization, token, workspaces: { name: 'app' } } }));
  const { page, main, link, button, region, inspect, faults } = await signedInConsole(world);

  await link('Review the plan of default/app').click();
  await textOf(main).toMatch(/terraform_data.greeting.*Hello, World!/s);
  expect(await link('Open the remote run').getAttribute('href')).toContain(`/runs/${cloud.runs[0].id}`);
  await inspect('plan-remote');
  await button('Approve…').click();
  await button('Approve this plan').click();
  await textOf(region('Summary')).toContain('Applied');
  await link('Read the log').click();
  await textOf(region('Log')).toMatch(/Run 1: apply.*Apply complete!/s);
  expect(await page.content()).not.toContain(token);
  expect([cloud.runs.map(({ status }) => status), faults]).toEqual([['applied'], []]);
});
