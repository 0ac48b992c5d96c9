import { afterAll, beforeAll, expect, test } from 'vitest';
import { startGitea } from '../support/forges/gitea/gitea.ts';
import { reviewing } from '../support/forges/previews.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { greeting, terraformSet } from '../support/worlds/manifests.ts';

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

test('a preview of a Terragrunt unit has its inputs, and only warns of mocks', async () => {
  const [world, forge] = [embeddedWorld(), await gitea.repository()];
  const { object, shows } = await reviewing(world, forge, { interval: '1s' });
  const unit = (name, rest) => `terraform { source = "../module" }
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${world.dir}/${name}.tfstate" }
}
${rest}`;
  const onNet = (text) => `dependency "net" {
  config_path  = "../net"
  mock_outputs = { greeting = "mocked" }
}
inputs = { subject = "${text} \${dependency.net.outputs.greeting}" }`;
  await forge.push('main', {
    'module/main.tf': greeting(),
    'net/terragrunt.hcl': unit('net', ''),
    'app/terragrunt.hcl': unit('app', onNet('old')),
  });
  await world.declare(object('app'));
  await world.up();
  await world.pending('app', { reason: 'DependencyNotReady' });
  await forge.push('change', { 'app/terragrunt.hcl': unit('app', onNet('new')) });
  expect(await shows(await forge.open('change'), 'Hello, new mocked!')).toMatch(/Warning.*mock_outputs/);
});

inBothHomesSwapped('pull requests for a TerraformSet', (newWorld) => {
  test('an added folder gets its preview, and a deleted one shows its destroy', async () => {
    const [world, forge] = [await newWorld(), await gitea.repository()];
    const { object, shows, states } = await reviewing(world, forge, { interval: '1s' });
    await forge.push('main', { 'old/main.tf': greeting(), 'app/main.tf': `${greeting()}# app` });
    const hooks = [
      { name: 'cost', stage: 'after-plan', command: ['sh', '-c', 'echo "**Costs** @maintainer" > "$NIGARI_REPORT"'] },
    ];
    const spec = { branchPlanner: object('any').spec.branchPlanner, approvePlan: 'auto', hooks };
    await world.declare(terraformSet('s', { spec, overrides: [{ match: 'new', spec: { approvePlan: 'merged' } }] }));
    await world.up();
    for (const name of ['s-old', 's-app']) await world.applied(name);

    const commit = await forge.push('change', {
      'old/main.tf': null,
      'new/main.tf': 'resource "terraform_data" "fresh" {}',
      'app/.nigari.yaml': 'vars: { subject: Moon }',
    });
    const pull = await forge.open('change');
    await states(commit, { 's-old': 'success', 's-new': 'success', 's-app': 'success', all: 'success' });
    const comment = await shows(pull, '1 to add');
    expect(comment).toMatch(/\*\*Destroys\*\* `terraform_data.greeting` in `\S+s-old`/);
    expect(comment).toMatch(/Hello, Moon![\s\S]*\*\*Costs\*\* @\u200bmaintainer/);
    await world.until('s-new', 'Proposed');
    expect((await world.state('s-new'))?.resources ?? []).toEqual([]);

    await forge.push('other', { 'never/main.tf': greeting() });
    const other = await forge.open('other');
    await shows(other, '1 to add');
    await forge.close(other);
    await expect.poll(() => world.get('s-never')).toBeUndefined();

    await forge.merge(pull);
    await world.applied('s-new');
    expect((await world.history('s-new'))[0].approvedVia).toBe('merge');
    await world.pending('s-old');
  });
});
