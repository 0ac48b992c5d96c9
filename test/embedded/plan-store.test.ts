import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stateServer } from '../support/servers/state-server.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { terraform } from '../support/worlds/manifests.ts';

const code = (note) => `# ${note}
data "archive_file" "code" {
  type        = "zip"
  output_path = "code.zip"
  source {
    filename = "built-at"
    content  = plantimestamp()
  }
}
resource "terraform_data" "function" {
  input = data.archive_file.code.output_sha256
  provisioner "local-exec" { command = "test $(sha256sum code.zip | cut -c1-64) = \${self.input}" }
}
output "marker" { value = "plain-marker" }
`;

/** Each job has a new data folder at a path of its own, and only the store from the jobs before it. */
async function pipeline() {
  const [world, { store, backendConfig }] = [embeddedWorld(), await stateServer()];
  const dir = join(world.dir, 'plans');
  world.env.NIGARI_PLAN_KEY = 'a key that the jobs share';
  await world.commit({ 'app/main.tf': code('one') });
  let jobs = 0;
  async function job(approvePlan = '', ...args) {
    await world.declare(terraform('app', { backendConfig, approvePlan }));
    const result = await world.run(
      '--plan-store',
      dir,
      '--data',
      join(world.dir, `job-${++jobs}`),
      '-o',
      'json',
      ...args,
    );
    return { ...result, status: result.json().items?.[0].status };
  }
  return { world, store, dir, file: join(dir, 'default', 'app.nigari-plan'), job };
}

test('a later job applies the very plan, with its files and its revision, and only once', async () => {
  const { world, store, dir, file, job } = await pipeline();
  const { code: waits, status: planned } = await job();
  const id = planned.plan.pending;
  expect(waits).toBe(2);
  expect(readFileSync(file, 'latin1')).not.toMatch(/plain-marker|main\.tf|index\.json/);
  cpSync(dir, `${dir}-copy`, { recursive: true });

  await world.commit({ 'README.md': 'The commit that carries the approval.' });
  expect(await job(id, '--plan-only')).toMatchObject({ code: 2, status: { plan: { pending: id } } });
  const applied = await job(id);
  expect(applied.code, applied.all).toBe(0);
  expect(applied.status).toMatchObject({ plan: { lastApplied: id }, lastAppliedRevision: planned.lastPlannedRevision });
  expect(world.probes.calls('plan')).toBe(2);

  const { state } = store;
  store.state = '';
  const again = await job(id);
  expect([again.code, store.state]).toEqual([2, '']);
  expect(again.stderr).toContain(`${id} is spent`);

  // A copy from before the apply is not marked, but state has moved on.
  store.state = state;
  cpSync(`${dir}-copy`, dir, { recursive: true });
  const copy = await job(id);
  expect(copy.stderr).toContain(`the stored ${id} is stale`);
  expect(store.state).toBe(state);
});

test('an altered plan, a stale one and one under another key apply nothing, and say why', async () => {
  const { world, store, file, job } = await pipeline();
  const first = (await job()).status.plan.pending;
  const intact = readFileSync(file);

  world.env.NIGARI_PLAN_KEY = 'another key';
  expect(await job(first)).toMatchObject({ code: 1, stdout: expect.stringContaining('under another NIGARI_PLAN_KEY') });
  expect(readFileSync(file)).toEqual(intact);
  world.env.NIGARI_PLAN_KEY = '';
  expect(await job(first)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('NIGARI_PLAN_KEY, which is not set'),
  });
  world.env.NIGARI_PLAN_KEY = 'a key that the jobs share';

  writeFileSync(file, intact.subarray(0, -1));
  const altered = await job(first);
  expect(altered).toMatchObject({ code: 2, stderr: expect.stringContaining('has been altered or damaged') });

  const second = altered.status.plan.pending;
  await world.commit({ 'app/main.tf': code('two') });
  const stale = await job(second);
  expect(stale.code).toBe(2);
  expect(stale.stderr).toContain(`the stored ${second} is stale, and was not applied. Changed inputs: source files`);
  expect(store.state).toBe('');
});
