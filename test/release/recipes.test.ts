import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from '../support/files.ts';
import { gitRepo } from '../support/git/git.ts';
import { github, gitlab, jenkins } from './pipelines.ts';

/** Two linked states. Every plan of the first has another value, so only the stored plan can give the one shown. */
function estate() {
  const dir = tempDir();
  const stateOf = (name) => join(dir, `${name}.tfstate`);
  const backend = (name) => `terraform {\n  backend "local" { path = "${stateOf(name)}" }\n}`;
  const network = (range) => `${backend('network')}
    resource "terraform_data" "network" {
      input = "made-\${plantimestamp()}"
      lifecycle { ignore_changes = [input] }
    }
    output "range" { value = "${range}" }`;
  const repo = gitRepo(join(dir, 'repo'));
  repo.commit({
    'network/main.tf': network('10.0.0.0/16'),
    'app/main.tf': `${backend('app')}
      data "terraform_remote_state" "network" {
        backend = "local"
        config  = { path = "${stateOf('network')}" }
      }
      resource "terraform_data" "app" { input = data.terraform_remote_state.network.outputs.range }`,
  });
  const inputOf = (name) =>
    existsSync(stateOf(name))
      ? JSON.parse(readFileSync(stateOf(name), 'utf8')).resources.at(-1).instances[0].attributes.input.value
      : undefined;
  return { repo, network, inputOf };
}

test.for([
  ['GitHub Actions', github],
  ['GitLab CI', gitlab],
  ['Jenkins', jenkins],
])('on %s, one job plans linked states and another applies those plans, once', async ([, pipeline]) => {
  const { repo, inputOf } = estate();
  const job = pipeline(repo);
  const planned = await job('plan');
  expect(planned.code, planned.all).toBe(0);
  expect(planned.summary).toMatch(/changes are waiting.*`default\/app` \| waiting \| Preview: 1 to add/s);
  expect(inputOf('network')).toBeUndefined();

  const applied = await job('apply');
  expect(applied.code, applied.all).toBe(0);
  expect(applied.summary).toMatch(/nigari: applied.*`default\/app` \| ready \| Applied: 1 to add/s);
  expect(planned.summary).toContain(`"${inputOf('network')}"`);
  expect(inputOf('app')).toBe('10.0.0.0/16');

  expect(await job('plan')).toMatchObject({ code: 0, summary: expect.stringContaining('nigari: no changes') });
  const idle = await job('apply');
  expect([idle.code, idle.summary]).toEqual([0, undefined]);
});

test('the apply job applies nothing that the plan job has not shown', async () => {
  const { repo, network, inputOf } = estate();
  const job = github(repo);
  expect((await job('plan')).code).toBe(0);
  repo.commit({ 'network/main.tf': network('10.9.0.0/16') });
  expect(await job('apply')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is stale, unknown or used up'),
  });
  expect(inputOf('network')).toBeUndefined();
});

test('an object under auto waits for the apply job too', async () => {
  const { repo, inputOf } = estate();
  const object = { apiVersion: 'infra.contrib.fluxcd.io/v1alpha2', kind: 'Terraform', metadata: { name: 'network' } };
  repo.commit({ 'my infra.json': JSON.stringify({ ...object, spec: { path: 'network', approvePlan: 'auto' } }) });
  const job = github(repo, { args: "-f 'my infra.json'\n" });
  const planned = await job('plan');
  expect(inputOf('network')).toBeUndefined();
  expect((await job('apply')).code).toBe(0);
  expect(planned.summary).toContain(`"${inputOf('network')}"`);
});

test.for([
  [{ args: '"$(touch injected)" `touch injected`' }, '$(touch injected)'],
  [{ args: '. --data=elsewhere' }, 'cannot take --data'],
  [{ args: "'." }, 'quote'],
  [{ command: 'destroy' }, 'must be plan or apply'],
  [{ 'plan-key': '' }, 'NIGARI_PLAN_KEY, which is not set'],
])("the action's inputs stay text, and wrong ones fail the job: %j", async ([inputs, message]) => {
  const { code, all, workspace } = await github(estate().repo, inputs)('plan');
  expect([code === 0, all]).toEqual([false, expect.stringContaining(message)]);
  expect(existsSync(join(workspace, 'injected'))).toBe(false);
});
