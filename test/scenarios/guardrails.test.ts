import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { listen } from '../support/git/servers.ts';
import { inBothHomes, inBothHomesSwapped } from '../support/worlds/homes.ts';
import { greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

inBothHomes('guardrails', (newWorld) => {
  test("hold, deny and delay plans, and an object cannot weaken the operator's", async () => {
    const world = await newWorld();
    const file = join(world.dir, 'guardrails.yaml');
    const impose = (all) => writeFileSync(file, JSON.stringify({ all, namespaces: { elsewhere: { approvals: 5 } } }));
    const declare = (subject, guardrails, approvePlan = 'auto') =>
      world.declare(terraform('app', { approvePlan, guardrails, vars: vars({ subject }) }));
    const creates = {
      name: 'creates',
      when: 'resource_changes.exists(r, r.change.actions == ["create"])',
      action: 'warn',
      message: 'Something new.',
    };
    impose({ holdDestructive: true });
    await world.commit({ 'app/main.tf': greeting() });
    await declare('one', { rules: [creates] });
    await world.up('--guardrails', file);
    expect((await world.applied('app')).status.guardrails).toEqual([
      { name: 'creates', action: 'warn', message: 'Something new.' },
    ]);

    await declare('two', { holdDestructive: false });
    const id = await world.pending('app');
    expect(readyOf(await world.get('app')).message).toContain('Held by guardrail holdDestructive');
    await declare('two', { protect: ['terraform_data.*'] }, id);
    expect(readyOf(await world.until('app', 'GuardrailDenied')).status).toBe('False');
    expect((await world.cli('approve', 'app', id)).code).toBe(1);

    const hour = (offset) => new Date(Date.now() + (offset + 9) * 3_600_000).toISOString().slice(11, 16);
    await declare('two', { windows: [{ start: hour(2), end: hour(3), timeZone: 'Asia/Tokyo' }] }, id);
    await world.until('app', 'OutsideWindow');
    expect(readyOf(await world.reconcile('app')).reason).toBe('OutsideWindow');
    expect(world.probes.calls('apply')).toBe(1);
    await declare('two', { windows: [{ start: hour(-1), end: hour(1), timeZone: 'Asia/Tokyo' }] }, id);
    await world.applied('app', id);

    impose({ approvals: 'two' });
    expect(readyOf(await world.until('app', 'ReconciliationFailed')).message).toContain('all.approvals');
    impose({ rules: [{ name: 'faulty', when: 'nowhere > 1', action: 'warn' }] });
    await declare('three');
    await world.pending('app', { not: [id] });
    expect((await world.get('app')).status.guardrails).toMatchObject([{ name: 'faulty', action: 'hold' }]);
  });

  test('protect reaches into modules, stops a removed block, and warns of a pattern that matches nothing', async () => {
    const world = await newWorld();
    const file = join(world.dir, 'guardrails.yaml');
    writeFileSync(file, JSON.stringify({ all: { protect: ['aws_kms_key.*'] } }));
    await world.commit({
      'app/main.tf': 'module "db" {\n  source = "./db"\n  for_each = toset(["eu"])\n}\n',
      'app/db/main.tf': 'resource "terraform_data" "main" { count = 1 }\n',
    });
    const protect = ['module.db.terraform_data.main[0]', 'terraform_data.main'];
    await world.declare(terraform('app', { approvePlan: 'auto', guardrails: { protect } }));
    await world.up('--guardrails', file);
    await world.applied('app');
    const { text } = await world.json('show', 'plan', 'app');
    expect(text.match(/^Warning: The protect.*/gm)).toEqual([
      'Warning: The protect pattern terraform_data.main matches nothing in state or plan. To match it inside modules, write *.terraform_data.main',
    ]);
    expect((await world.cli('logs', 'app')).stdout).toContain("operator's protect patterns, aws_kms_key.* matches");

    await world.commit({ 'app/main.tf': 'removed {\n  from = module.db\n  lifecycle { destroy = false }\n}\n' });
    await world.cli('reconcile', 'app');
    const denied = await world.until('app', 'GuardrailDenied');
    expect(readyOf(denied).message).toContain('It forgets module.db["eu"].terraform_data.main[0]');
    expect(world.probes.calls('apply')).toBe(1);
  });
});

inBothHomesSwapped('drift and notifications', (newWorld) => {
  test('drift that comes back is not repaired in a loop, can be ignored, and each change is told once', async () => {
    const world = await newWorld();
    const [hooks, slack] = [[], []];
    let refusals = 1;
    const port = await listen(
      createServer(async (request, response) => {
        const { headers, url } = request;
        const body = await text(request);
        if (url === '/hook' && refusals-- > 0) return response.writeHead(503).end();
        const signature = createHmac('sha256', 'key').update(`${headers['x-nigari-timestamp']}.${body}`).digest('hex');
        if (url === '/slack') slack.push(body);
        else if (headers['x-nigari-signature'] === `sha256=${signature}`) hooks.push(JSON.parse(body));
        response.end();
      }),
    );
    const told = (...events) => expect.poll(() => hooks.map(({ event }) => event)).toEqual(events);
    world.env.NIGARI_NOTIFY_SLACK_URL = `http://127.0.0.1:${port}/slack`;
    const notifications = [{ type: 'webhook', secretRef: { name: 'hook' } }];
    const declare = (spec) => world.declare(terraform('app', { notifications, ...spec }));
    await world.commit({
      'app/main.tf':
        'resource "terraform_data" "now" {\n  for_each = toset(["<!channel>"])\n  input = timestamp()\n}\n',
    });
    await world.declare(secret('hook', { url: `http://127.0.0.1:${port}/hook`, secret: 'key' }));
    await declare({});
    const up = () => world.up('--external-url', 'https://nigari.example.com');
    const controller = await up();
    const id = await world.pending('app');
    await told('waiting');
    expect(hooks[0]).toMatchObject({
      name: 'app',
      planId: id,
      url: expect.stringMatching(/example.com\/terraforms\/.+\/app\/runs\/1$/),
    });

    await declare({ approvePlan: 'auto', interval: '100ms' });
    await world.until('app', 'DriftDetected', (resource) => readyOf(resource).message.includes('Recurring drift'));
    const repairs = ['waiting', 'applied', ...Array(3).fill(['drifted', 'applied']).flat(), 'drifted'];
    await told(...repairs);
    await controller.signal('SIGTERM');
    await up();
    await declare({ approvePlan: 'auto', guardrails: { ignoreDrift: ['terraform_data.now.input'] } });
    expect(readyOf(await world.reconcile('app')).reason).toBe('NoDrift');
    expect(world.probes.calls('apply')).toBe(4);

    await declare({ tfVarsFiles: ['missing'] });
    await world.until('app', 'ArtifactFailed');
    await world.reconcile('app');
    await told(...repairs, 'failed');
    await expect.poll(() => slack).toHaveLength(hooks.length);
    expect(slack.join()).toContain('&lt;!channel&gt;');
    expect(slack.join()).not.toContain('<!channel>');
  });
});
