import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { identify, isRunning } from '../../src/support/process/identity.ts';
import { repoRoot, toolBin } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { inBothHomes } from '../support/worlds/homes.ts';
import { greeting, secret, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const hook = (stage, script, more = {}) => ({ name: stage, stage, command: ['sh', '-c', script], ...more });

inBothHomes('hooks', (newWorld) => {
  test('what they generate travels with the plan, and they cannot alter it', async () => {
    const world = await newWorld();
    await world.commit({
      'app/main.tf': `variable "token" {}
resource "terraform_data" "a" {
  input = local.stamp
  provisioner "local-exec" { command = "${world.probes.effect('$(cat note.txt generated.txt)')}" }
}`,
      'app/note.txt': 'committed\n',
      'scripts/generate.sh':
        '. "$(dirname "$0")/lib.sh"\necho "locals { stamp = \\"$STAMP\\" }" > generated.tf; echo $STAMP > generated.txt',
      'scripts/lib.sh': 'STAMP=$(date +%s%N)',
    });
    const hooks = [
      { name: 'generate', stage: 'before-init', command: ['sh', '../scripts/generate.sh'] },
      hook('after-plan', 'grep -o "hunter2-[a-z]*" "$NIGARI_PLAN_JSON" | sed "s/^/**Saw** /" > "$NIGARI_REPORT"'),
      hook(
        'before-apply',
        'echo altered | tee note.txt generated.txt "$(dirname "$NIGARI_REPORT")/tfplan"; echo junk > junk.tf',
      ),
      hook('after-apply', world.probes.effect('after')),
    ];
    await world.declare(
      secret('values', { token: 'hunter2-secret' }),
      terraform('app', { hooks, varsFrom: [{ kind: 'Secret', name: 'values' }] }),
    );
    await world.up();
    const first = await world.pending('app');
    await world.commit({ 'scripts/lib.sh': 'STAMP=s$(date +%s%N)' });
    await world.reconcile('app');
    const id = await world.pending('app', { not: [first] });
    const { text, cause } = await world.json('show', 'plan', 'app');
    expect(cause.changed).toEqual(['file scripts/lib.sh']);
    expect(text).toMatch(/Report of the hook after-plan:\n\n\*\*Saw\*\* \(sensitive/);

    await world.loseWorkDir('app');
    await world.approve('app', id);
    await world.applied('app', id);
    expect(world.probes.effects()).toEqual([`committed ${/input += "(s\d+)"/.exec(text)[1]}`, 'after']);
    expect(world.printed()).not.toContain('hunter2-secret');
  });
});

test('a failure denies, holds or warns at each stage', async () => {
  const world = embeddedWorld();
  const pidFile = join(world.dir, 'child');
  const failing = (stage, onFailure) => hook(stage, 'echo because; exit 3', { onFailure });
  const objects = {
    'init-deny': failing('before-init'),
    'plan-deny': failing('after-plan'),
    'plan-hold': failing('after-plan', 'hold'),
    'plan-warn': failing('after-plan', 'warn'),
    'apply-deny': failing('before-apply'),
    'apply-hold': failing('before-apply', 'hold'),
    'after-deny': failing('after-apply'),
    hangs: hook('before-init', `sleep 600 & echo $! > ${pidFile}; wait`, { timeout: '1s' }),
  };
  await world.commit(
    Object.fromEntries(Object.keys(objects).map((name) => [`${name}/main.tf`, greeting(world.probes.effect(name))])),
  );
  await world.declare(
    ...Object.entries(objects).map(([name, each]) => terraform(name, { approvePlan: 'auto', hooks: [each] })),
  );
  const { items } = (await world.run('-o', 'json')).json();
  expect(Object.fromEntries(items.map((item) => [item.metadata.name, readyOf(item).reason]))).toEqual({
    'init-deny': 'HookFailed',
    'plan-deny': 'GuardrailDenied',
    'plan-hold': 'TerraformPlannedWithChanges',
    'plan-warn': 'TerraformAppliedSucceed',
    'apply-deny': 'HookFailed',
    'apply-hold': 'TerraformPlannedWithChanges',
    'after-deny': 'HookFailed',
    hangs: 'HookFailed',
  });
  expect(world.probes.effects().sort()).toEqual(['after-deny', 'plan-warn']);
  expect(readyOf(await world.get('hangs')).message).toContain('timed out after 1.0s');
  const child = identify(Number(readFileSync(pidFile, 'utf8')));
  expect(Boolean(child && isRunning(child))).toBe(false);

  const waiting = async (name) => (await world.get(name)).status.plan.pending;
  expect((await world.cli('approve', 'plan-deny', await waiting('plan-deny'))).code).toBe(1);
  for (const name of ['plan-hold', 'apply-hold']) await world.approve(name, await waiting(name));
  await world.cli('replan', 'after-deny');
  expect(
    (await world.run('--only', 'plan-hold', '--only', 'apply-hold', '--only', 'after-deny', '--changed')).code,
  ).toBe(0);
  expect(world.probes.effects().sort()).toEqual(['after-deny', 'apply-hold', 'plan-hold', 'plan-warn']);
});

test("a hook cannot show the module's sensitive values, or leave files for the next plan", async () => {
  const world = embeddedWorld();
  await world.commit({ 'app/main.tf': 'resource "terraform_data" "a" { input = sensitive(lower("HUNTER2-own")) }' });
  const litter = (name) => `echo 'resource "terraform_data" "${name}" {}' > ${name}.tf`;
  const hooks = [
    hook('before-init', 'echo original > made.txt'),
    hook(
      'after-plan',
      `grep -o "hunter2-[a-z]*" "$NIGARI_PLAN_JSON" | tee "$NIGARI_REPORT"; cp "$NIGARI_PLAN_JSON" copy.json
      echo altered > made.txt; ${litter('b')}`,
    ),
    hook('after-apply', `${world.probes.effect('$(cat made.txt; ls copy.json)')}; ${litter('c')}; false`, {
      onFailure: 'hold',
    }),
  ];
  await world.declare(terraform('app', { hooks, approvePlan: 'auto' }));
  await world.run();
  expect(world.probes.effects()).toEqual(['original copy.json']);
  expect((await world.cli('logs', 'app')).code).toBe(0);
  expect(world.printed()).not.toContain('hunter2-own');
  expect(readdirSync(world.data, { recursive: true }).filter((path) => /copy\.json|[bc]\.tf$/.test(path))).toEqual([]);
  expect((await world.json('replan', 'app')).outcome).toBe('no-changes');

  await world.commit({ 'app/more.tf': 'resource "terraform_data" "more" {}' });
  await world.run();
  expect((await world.get('app')).status.holds).toEqual([expect.stringContaining('failed after the last apply')]);
});

test("the manual's recipes for Conftest and TFLint, the first as the operator's hook", async () => {
  const world = embeddedWorld();
  world.env.PATH += `:${toolBin('linters')}`;
  const manual = readFileSync(join(repoRoot, 'docs/hooks.md'), 'utf8');
  const recipe = (title, language) =>
    new RegExp(`### ${title}\\n[^]*?\`\`\`${language}\\n([^]*?)\`\`\``).exec(manual)[1];
  const guardrails = join(world.dir, 'guardrails.yaml');
  writeFileSync(guardrails, stringify({ all: parse(recipe('Conftest', 'yaml')) }));
  await world.commit({
    'policy/main.rego': recipe('Conftest', 'rego'),
    'good/main.tf': 'terraform { required_version = ">= 1.6" }\nresource "terraform_data" "a" {}',
    'bad/main.tf': 'variable "unused" { default = 1 }\nresource "terraform_data" "temporary" {}',
  });
  await world.declare(...['good', 'bad'].map((name) => terraform(name, parse(recipe('TFLint', 'yaml')))));
  await world.run('--guardrails', guardrails);
  const [good, bad] = [await world.json('show', 'plan', 'good'), await world.json('show', 'plan', 'bad')];
  expect(good.guardrails).toEqual([]);
  expect(bad.guardrails.map(({ name, action }) => `${action} ${name}`)).toEqual([
    'warn hook tflint',
    'deny hook conftest',
  ]);
  expect(bad.text).toMatch(/"unused" is declared but not used.*terraform_data.temporary must not/s);
  await world.approve('good', good.id);
  expect(existsSync(join(world.data, 'state/default/bad/terraform.tfstate'))).toBe(false);
});
