import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { listen } from '../support/git/servers.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';
import { openConsole, textOf, token } from './console.ts';

test('signing in, approving by keyboard, and a plan that changes under its reader', async () => {
  const world = embeddedWorld();
  world.env.NIGARI_TOKEN = token;
  const greet = (subject) => world.declare(terraform('app', { vars: vars({ subject }) }));
  await world.commit({ 'app/main.tf': greeting() });
  await greet('World');
  const { page, main, link, button, tabTo, inspect, faults, origin } = await openConsole(world);
  const press = async (target) => {
    await tabTo(target);
    await page.keyboard.press('Enter');
  };

  await page.goto('/?standing=waiting');
  expect(await page.title()).toBe('Sign in · nigari');
  await page.getByLabel('Token').fill('wrong');
  await button('Sign in').click();
  await textOf(page.getByRole('alert')).toMatch(/token/i);
  await inspect('sign-in');
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
  await page.waitForURL('/?standing=waiting');

  const first = await world.pending('app');
  await link('Review the plan of default/app').waitFor();
  await page.keyboard.press('Tab');
  expect(await page.locator(':focus').innerText()).toBe('Skip to content');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Tab');
  expect(await main.locator(':focus').count()).toBe(1);
  await press(link('Review the plan of default/app'));
  await press(button('Approve…'));
  await textOf(page.getByRole('dialog')).toMatch(new RegExp(`${first}.*It destroys nothing`, 's'));
  // The focus starts on the way back, and returns to where it came from.
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await page.locator(':focus').innerText()).toBe('Approve…');
  expect(world.probes.calls('apply')).toBe(0);
  await page.keyboard.press('Enter');
  await press(button('Approve this plan'));
  await world.applied('app', first);
  const summary = page.getByRole('region', { name: 'Summary' });
  await textOf(summary).toMatch(/Applied.*Approved by \S+/s);

  await greet('Moon');
  const second = await world.pending('app', { not: [first] });
  await button('Show the new plan').click();
  await textOf(summary).toContain(second);
  await button('Approve…').click();
  await textOf(page.getByRole('dialog')).toMatch(new RegExp(`${second}.*Replace\\sterraform_data.greeting`, 's'));
  await greet('Mars');
  const third = await world.pending('app', { not: [first, second] });
  await textOf(page.getByRole('alert')).toContain(`You are still reading the earlier one. The new one is ${third}`);
  await textOf(summary).toMatch(new RegExp(`${second}\\s+Superseded`));
  expect([await page.getByRole('dialog').count(), await button('Approve…').count()]).toEqual([0, 0]);
  await link('Raw text').click();
  await textOf(main).toContain('This plan has been replaced');
  await link('By resource').click();
  await textOf(main).toContain('Moon');
  expect(await main.innerText()).not.toContain('Mars');

  await page.getByRole('searchbox').fill('Moon');
  await inspect('plan-changed');
  expect(world.probes.calls('apply')).toBe(1);

  await button('Show the new plan').click();
  await textOf(main).toContain('Mars');
  expect(await page.getByRole('searchbox').inputValue()).toBe('');
  await button('Approve…').click();
  await button('Approve this plan').click();
  await world.applied('app', third);

  // A request fails between the session's end and the answer that says so.
  await page.route('/logout', async (route) => {
    const response = await route.fetch();
    const refused = page.waitForResponse((answer) => answer.status() === 401);
    await link('History').click();
    await (await refused).finished();
    await route.fulfill({ response });
  });
  const visited = [];
  page.on('request', (request) => request.isNavigationRequest() && visited.push(request.url()));
  await button('Sign out').click();
  await page.waitForURL('/login');
  expect(visited).toEqual([`${origin}/login`]);
  expect((await page.request.get('/api/v1/session')).status()).toBe(401);
  // A link cannot make signing in lead to another site.
  const elsewhere = await listen(createServer((_, response) => response.end('Another site')));
  await page.goto(`/login?next=//127.0.0.1:${elsewhere}/#token=${token}`);
  await page.waitForURL(`${origin}/`);
  expect(faults).toEqual([]);
});

test('live logs, cancel, replan, suspend, and a server that goes away', async () => {
  const world = embeddedWorld();
  world.env.NIGARI_TOKEN = token;
  const gate = (name) => `${world.probes.bin}/gate ${name}`;
  const steps = `seq 1 100; ${gate('one')}; seq 101 200; ${gate('two')}; seq 201 300; ${gate('three')}`;
  const [one, two, three] = ['one', 'two', 'three'].map(world.probes.close);
  await world.commit({ 'app/main.tf': greeting(steps) });
  const { page, main, link, button, inspect, faults, controller, origin } = await openConsole(world);
  await page.goto(`/login#token=${token}`);
  await textOf(main).toContain('No objects yet');
  await inspect('fleet-empty');

  await world.declare(terraform('app', { approvePlan: 'auto' }));
  await textOf(page.getByRole('listitem')).toMatch(/Working\s+app/);
  await link('app default').click();
  await link('Logs').click();
  const log = page.getByRole('log');
  const below = () => log.evaluate((pane) => Math.round(pane.scrollHeight - pane.scrollTop - pane.clientHeight));
  await textOf(log).toMatch(/: 100$/m);
  await textOf(log.getByRole('heading')).toBe('Run 1: plan\nRun 1: apply');
  one.open();
  await textOf(log).toMatch(/: 200$/m);
  await expect.poll(below).toBe(0);
  await inspect('logs');

  await log.press('Home');
  await expect.poll(() => log.evaluate((pane) => pane.scrollTop)).toBe(0);
  two.open();
  await textOf(log).toMatch(/: 300$/m);
  expect(await log.evaluate((pane) => pane.scrollTop)).toBe(0);
  await button('Jump to the end').click();
  await expect.poll(below).toBe(0);

  await button('Cancel apply').click();
  await button('Stop it').click();
  await world.until('app', 'Cancelled');
  three.open();
  await button('Cancel apply').waitFor({ state: 'detached' });

  await textOf(page.locator('.heading .badge')).toBe('Cancelled');
  await textOf(page.locator('.notice')).toBe('');
  await link('Plan').click();
  await textOf(page.locator('.summary .badge')).toBe('Cancelled');

  // The second click comes when the button already says Resume.
  await button('Suspend').click();
  await button('Resume').waitFor();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await textOf(page.locator('.heading')).toContain('Suspended');
  await textOf(page.locator('.notice')).toContain('Suspended app.');
  expect((await world.get('app')).spec.suspend).toBe(true);
  await world.cli('resume', 'app');
  await textOf(page.locator('.notice')).not.toContain('Suspended app.');

  void controller.signal('SIGSTOP');
  await textOf(page.getByRole('banner')).toMatch(/Offline.*Live updates have stopped/s);
  void controller.signal('SIGCONT');
  await textOf(page.getByRole('banner')).not.toMatch(/Offline|stopped/);

  await controller.signal('SIGTERM');
  await textOf(page.getByRole('banner')).toMatch(/Offline.*Live updates have stopped/s);
  await link('History').click();
  await textOf(page.getByRole('alert')).toContain('nigari does not answer');
  await inspect('offline');

  world.env.NIGARI_TOKEN = `${token}-changed`;
  await world.up('--listen', new URL(origin).host);
  await page.waitForURL(`/login?next=${encodeURIComponent('/terraforms/default/app/runs')}`);
  expect(faults).toEqual([]);
});

test("a plan's page says why it is held, what it warned of, and what its hooks report", async () => {
  const world = embeddedWorld();
  world.env.NIGARI_TOKEN = token;
  await world.commit({ 'app/main.tf': greeting() });
  const report = '<img src=x> costs nothing';
  const hooks = [{ name: 'cost', stage: 'after-plan', command: ['sh', '-c', `echo '${report}' > "$NIGARI_REPORT"`] }];
  await world.declare(
    terraform('app', { approvePlan: 'auto', hooks, guardrails: { protect: ['aws_db_instance.mian'] } }),
  );
  await world.run();
  await world.commit({ 'app/main.tf': '' });
  const { page, button, inspect } = await openConsole(world);
  await world.pending('app');
  await page.goto('/terraforms/default/app/plan');
  await page.getByLabel('Token').fill(token);
  await button('Sign in').click();
  await textOf(page.getByRole('list', { name: 'Holds and warnings' })).toMatch(
    /has become empty.*aws_db_instance.mian/s,
  );
  await textOf(page.getByRole('main')).toContain(report);
  await inspect('plan-held');
});
