import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inBothHomes } from '../support/worlds/homes.ts';
import { greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const careless = `
variable "password" { type = string }
variable "pem" { type = string }
variable "enabled" { type = bool }
variable "count_of" { type = number }
resource "terraform_data" "user" {
  for_each = toset([var.password])
  input    = { url = "db://u:\${var.password}@host", pem = var.pem, json = jsonencode({ p = var.password }), on = var.enabled }
  provisioner "local-exec" {
    command = "echo '\${var.password}' $API_TOKEN '\${var.pem}'"
  }
  lifecycle {
    precondition {
      condition     = var.enabled
      error_message = "A long sentence, so that the engine has to wrap it in the middle of \${var.password} at last."
    }
  }
}
output "echo" { value = var.password }
output "size" { value = var.count_of + 1 }
`;

const encoding = `
variable "username" {}
variable "password" {}
variable "cidr" {}
locals { json = jsonencode({ password = var.password }) }
resource "terraform_data" "app" {
  input = {
    username = var.username
    rules    = "allow \${var.cidr}\\npassword \${var.password}\\n"
    json     = local.json
    nested   = "CONFIG=\${jsonencode({ inner = local.json })}"
    yaml     = yamlencode({ folded = "\${join(" ", [for i in range(28) : i])} \${var.password} end", json = local.json })
    url      = "https://host/?q=\${urlencode(local.json)}"
    basic    = [for user in ["a", "ab", "abc"] : base64encode("\${user}:\${var.password}")]
    packed   = base64gzip(local.json)
  }
}
output "packed" { value = base64encode(local.json) }
output "cidr" { value = var.cidr }
`;

inBothHomes('secrets and paths', (newWorld) => {
  test('a secret is masked under every encoding, and nothing else is', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': encoding });
    const declare = (password, cidr, approvePlan) =>
      world.declare(
        secret('values', { username: 'terraform', password }),
        terraform('app', { approvePlan, vars: vars({ cidr }), varsFrom: [{ kind: 'Secret', name: 'values' }] }),
      );
    const [first, second] = ['qqone&<x> "qqtwo" \\ qq3', "qqfour é😀\u200b it's ${qq} qqfive"];
    await declare(first, '10.0.0.0/8', 'auto');
    await world.up();
    await world.applied('app');
    expect(await world.outputs('app')).toEqual({ cidr: '10.0.0.0/8' });
    const { stdout: log } = await world.cli('logs', 'app');
    expect(log).toContain('terraform_data.app: Creating...');

    await declare(first, '10.0.0.0/8', '');
    await declare(second, '0.0.0.0/0', '');
    let text = '';
    await expect
      .poll(async () => (text = (await world.cli('show', 'plan', 'app')).stdout), { timeout: 60_000 })
      .toContain('+ allow 0.0.0.0/0');
    expect(text).toContain('- allow 10.0.0.0/8');
    expect(text).toContain('# terraform_data.app will be updated in-place');
    expect(text).toMatch(/username += "\(sensitive value\)"/);
    expect(text).toMatch(/packed += "\(sensitive value\)" -> "\(sensitive value\)"/);
    expect(text).not.toMatch(/qq|H4sI/);
    for (const [word] of text.matchAll(/[A-Za-z\d+/]{4,}/g))
      for (const skip of [0, 1, 2, 3])
        expect(Buffer.from(word.slice(skip), 'base64').toString()).not.toMatch(/qq[a-z3]/);
  });

  test('no command prints a value from a Secret, old or new', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': careless });
    const values = (password, enabled = 'true') =>
      secret('values', {
        password,
        enabled,
        count_of: '1',
        pem: '-----BEGIN KEY-----\nqqpemlineqq\n-----END KEY-----\n',
      });
    const env = [{ name: 'API_TOKEN', valueFrom: { secretKeyRef: { name: 'token', key: 'token' } } }];
    const spec = {
      approvePlan: 'auto',
      varsFrom: [{ kind: 'Secret', name: 'values' }],
      runnerPodTemplate: { spec: { env } },
    };
    await world.declare(
      values('qqfirst "word" qqagain'),
      secret('token', { token: 'qqtokenqq' }),
      terraform('app', spec),
    );
    await world.up();
    const commands = [['get'], ['show', 'plan'], ['logs'], ['history'], ['outputs'], ['explain']];
    const printAll = () =>
      Promise.all(commands.flatMap((words) => [world.cli(...words, 'app'), world.cli(...words, 'app', '-o', 'json')]));

    const first = (await world.applied('app')).status.plan.lastApplied;
    const { text } = await world.json('show', 'plan', 'app');
    expect(text).toMatch(/on += true/);
    expect(text).toContain('Plan: 1 to add');
    expect((await world.cli('logs', 'app')).stdout).toContain('(sensitive value) (sensitive value)');
    expect(await world.outputs('app')).toEqual({ size: 2 });

    await world.declare(values('qqsecond<&>${qq}'));
    await world.until('app', 'TerraformAppliedSucceed', ({ status }) => status.plan.lastApplied !== first);
    await printAll();
    await world.declare(values('qqthird qqspaced qqwords', 'false'));
    await world.until('app', 'TFExecPlanFailed');
    await world.cli('replan', 'app');
    await printAll();
    expect(world.printed().match(/.*qq.*/g)).toBeNull();
    expect((await world.json('outputs', 'app', '--show-sensitive')).echo).toBe('qqsecond<&>${qq}');
  });

  test('a path, a symlink or a module call that leaves the source is refused', async () => {
    const world = await newWorld();
    for (const folder of ['absolute', 'relative']) mkdirSync(join(world.repo.dir, folder));
    symlinkSync('/etc/passwd', join(world.repo.dir, 'absolute/link'));
    symlinkSync('../../probes', join(world.repo.dir, 'relative/link'));
    symlinkSync('..', join(world.repo.dir, 'through'));
    await world.commit({
      ...Object.fromEntries(['absolute', 'relative', 'fine'].map((name) => [`${name}/main.tf`, greeting()])),
      'calls/main.tf': 'module "m" {\n  source = "../../outside"\n}\n',
    });
    const refused = ['absolute', 'relative', 'through', 'calls'];
    await world.declare(
      ...[...refused, 'fine'].map((name) => terraform(name)),
      terraform('dots', { path: 'fine/../..' }),
    );
    await world.up();
    await world.pending('fine');
    for (const name of refused)
      expect(readyOf(await world.until(name, 'ArtifactFailed')).message).toMatch(/leaves the source/);
    await expect.poll(async () => readyOf(await world.get('dots'))?.message).toMatch(/spec\.path: leaves the source/);
    expect(world.probes.calls('plan')).toBe(1);
  });
});
