// Pages say what is true now.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { signedInConsole, textOf, token } from './console.ts';

const auto = { approvePlan: 'auto' };

test('a replan gets its answer, and the plan of a blocked object cannot be approved', async () => {
  const world = embeddedWorld();
  await world.commit({ 'same/main.tf': greeting(), 'broken/main.tf': 'output "x" {\n', 'app/main.tf': greeting() });
  const varsFrom = [{ kind: 'Secret', name: 'values' }];
  await world.declare(terraform('same', auto), terraform('broken'), terraform('app', { varsFrom }));
  const restore = () => world.declare(secret('values', { subject: 'Neptune' }));
  await restore();
  const { page, button, notices, region, inspect, faults } = await signedInConsole(world);
  const [planId] = await Promise.all([world.pending('app'), world.applied('same')]);

  await page.goto('/terraforms/default/same');
  const gate = world.probes.close('before-plan');
  await button('Replan').click();
  await textOf(notices).toContain('Planning…');
  gate.open();
  await textOf(notices).toContain('No changes.');
  await world.declare(terraform('same', { vars: vars({ subject: 'Moon' }) }));
  await textOf(notices).toBe('');

  await page.goto('/terraforms/default/broken');
  await button('Replan').click();
  await textOf(notices).toMatch(/The replan has failed.*main\.tf/s);

  await page.goto('/terraforms/default/app/plan');
  await button('Approve…').waitFor();
  rmSync(join(world.manifests, 'Secret-values.yaml'));
  await textOf(notices).toMatch(/cannot be approved, since its object is blocked.*values/s);
  await textOf(region('Summary').locator('.badge')).toBe('Blocked');
  expect(await button('Approve…').count()).toBe(0);
  const refused = await page.request.post('/api/v1/terraforms/default/app/approve', {
    headers: { authorization: `Bearer ${token}` },
    data: { planId },
  });
  expect([refused.status(), await refused.text()]).toEqual([409, expect.stringContaining('app is blocked')]);
  expect(await world.cli('approve', 'app', planId)).toMatchObject({ code: 1 });
  expect((await world.json('rollout', 'show')).items.map(({ name }) => name)).not.toContain('app');
  await button('Replan').click();
  await textOf(notices).toMatch(/The replan has failed.*values/s);
  await inspect('plan-blocked');

  await restore();
  await button('Approve…').waitFor();
  await textOf(notices).toBe('');
  expect(await world.history('app')).toMatchObject([{ planId, result: 'pending', approvers: [] }]);
  expect(faults).toEqual([]);
});

test('the fleet tells approvals, dependencies, windows, denials, faulty manifests and unwatched objects apart', async () => {
  const world = embeddedWorld();
  const long = (region) => `platform-production-payments-shared-${region}-services-primary-database-cluster`;
  const prod = (name, spec = {}) =>
    terraform(name, { path: 'app', sourceRef: undefined, ...spec }, { namespace: 'prod' });
  const local = { path: '../repo/app', sourceRef: undefined };
  world.repo.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('other', local));
  await world.run();
  // In three days, whatever the day is now.
  const day = new Date(Date.now() + 3 * 86_400_000).toLocaleString('en-US', { weekday: 'short' });
  const windows = [{ days: [day], start: '09:30', end: '10:00', timeZone: 'Asia/Tokyo' }];
  await world.declare(
    prod('first', { ...local, guardrails: { windows }, approvePlan: 'plan-main-0123456789abcdef' }),
    prod('second', { ...local, dependsOn: [{ name: 'first' }] }),
    prod('denied', {
      ...local,
      guardrails: { rules: [{ name: 'never', when: 'true', action: 'deny', message: 'No.' }] },
    }),
    ...['eu', 'us'].map((region) => prod(long(region), { suspend: true })),
  );
  const { page, main, link, button, notices, region, inspect, faults } = await signedInConsole(world, '-n', 'prod');
  const rows = page.locator('.fleet li');
  const names = page.locator('.fleet .name strong');

  await textOf(page.locator('.fleet .badge')).toBe('Denied\nWaiting\nWaiting\nSuspended\nSuspended\nNot watched');
  await textOf(names).toMatch(/eu-.*cluster\n.*us-.*cluster\nother$/);
  writeFileSync(join(world.manifests, 'new.yaml'), 'kind: Terraform\nspec:\n  vars: [\n');
  await textOf(notices).toMatch(/new\.yaml:\d+: /);
  await inspect('fleet-faults');
  rmSync(join(world.manifests, 'new.yaml'));
  await textOf(notices).toBe('');

  await page.getByRole('searchbox').fill('not watched');
  await textOf(names).toBe('other');
  await link('other default').click();
  await textOf(notices).toContain('No controller runs this object');
  await link('Fleet').click();
  await link('1 Waiting for a dependency').click();
  await textOf(names).toBe('second');
  await link('Blocker of prod/second: prod/first').click();
  await link('Plan').click();
  const opens = new RegExp(`when its window opens, on ${day} \\d{4}-\\d\\d-\\d\\d 09:30 Asia/Tokyo`);
  await textOf(region('Summary')).toMatch(opens);
  await textOf(region('Summary')).toContain('spec.approvePlan does not count');
  await inspect('plan-window');
  await page.goto('/?needs=approval');
  await textOf(names).toBe('first');
  await link('Review the plan of prod/first').click();
  await button('Approve…').dblclick();
  await button('Approve this plan').click();
  await textOf(region('Summary')).toMatch(/Approved.*It is approved, and is applied/s);
  await textOf(region('Summary')).toMatch(opens);
  await page.goto('/?needs=approval');
  await textOf(main).toContain('No object matches');

  await page.goto(`/rollouts/${(await world.json('rollout', 'show', 'denied', '-n', 'prod')).id}`);
  await textOf(region('Step 1')).toContain('Left out');
  expect(await button('Approve…').count()).toBe(0);
  await page.goto('/terraforms/prod/denied/plan');
  await textOf(region('Summary').locator('.summary .badge')).toBe('Denied');
  expect(await button('Approve…').count()).toBe(0);
  await link('Fleet').click();
  rmSync(join(world.manifests, 'Terraform-prod-denied.yaml'));
  await textOf(rows.first()).toContain('No manifest');
  await link('Clear prod/denied').click();
  await textOf(main).toContain('To clear it: nigari delete denied -n prod');
  await button('Clear…').click();
  await button('Delete its records').click();
  await textOf(notices).toContain('Cleared denied.');
  await link('Go to the fleet').click();
  await textOf(names).toMatch(/^first\nsecond\n/);
  expect(faults).toEqual([]);
});

test('a session ends for good, and all tabs show whose it is', async () => {
  const world = embeddedWorld();
  world.env.NIGARI_USERS = 'ann=a-token-that-is-only-anns,bob=a-token-that-is-only-bobs';
  await world.commit({ 'app/main.tf': greeting() });
  await world.declare(terraform('app'));
  const { page, button, notices, signIn, controller, origin, faults } = await signedInConsole(world);
  const planId = await world.pending('app');
  const cookieNow = async () =>
    (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join('; ');
  const statusWith = (cookie) =>
    fetch(`${origin}/api/v1/session`, { headers: { cookie } }).then(({ status }) => status, String);
  await signIn('a-token-that-is-only-anns');
  const anns = await cookieNow();
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto('/terraforms/default/app/plan');
  await textOf(page.getByRole('banner')).toContain('ann');
  await button('Approve…').click();

  await signIn('a-token-that-is-only-bobs', await page.context().newPage());
  await textOf(page.locator('.user')).toBe('bob');
  await textOf(notices).toContain('bob has signed in, in another tab');
  expect(await page.getByRole('dialog').count()).toBe(0);
  // A tab that has not heard of it yet.
  const late = await page.request.post('/api/v1/terraforms/default/app/approve', {
    headers: { 'x-nigari-request': '1', 'x-nigari-user': 'ann' },
    data: { planId },
  });
  expect([late.status(), await late.text()]).toEqual([409, expect.stringContaining('now signed in as bob')]);

  const bobs = await cookieNow();
  expect([await statusWith(anns), await statusWith(bobs)]).toEqual([401, 200]);
  await button('Sign out').click();
  await page.waitForURL('/login');
  await signIn(token);
  const kept = await cookieNow();
  await controller.signal('SIGTERM');
  await world.up('--listen', new URL(origin).host);
  await expect.poll(() => statusWith(kept)).toBe(200);
  expect(await statusWith(bobs)).toBe(401);
  expect([world.probes.calls('apply'), faults]).toEqual([0, []]);
});
