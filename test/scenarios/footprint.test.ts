import { expect, test } from 'vitest';
import { inBothHomesSwapped, inOneHome } from '../support/worlds/homes.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';

/** Enough for a runner to leave them out. */
const others = Object.fromEntries(Array.from({ length: 101 }, (_, index) => [`other${index}/main.tf`, greeting()]));

inBothHomesSwapped('what a commit touches', (newWorld) => {
  test('the engine runs only for modules that read a changed file', async () => {
    const world = await newWorld();
    await world.commit({
      'a/main.tf': greeting(),
      'b/main.tf':
        'module "m" {\n  source = "../shared"\n}\noutput "all" {\n  value = "${module.m.word} ${file("${path.module}/../data/note.txt")}"\n}\n',
      'shared/main.tf': 'output "word" { value = "one" }\n',
      'data/note.txt': 'first',
      ...others,
    });
    await world.source({ interval: '200ms' });
    await world.declare(terraform('a', { approvePlan: 'auto' }), terraform('b', { approvePlan: 'auto' }));
    await world.up();

    async function plansAfter(files) {
      const commit = await world.commit(files);
      for (const name of ['a', 'b']) {
        await world.until(name, 'TerraformAppliedSucceed', ({ status }) =>
          status.lastAttemptedRevision.endsWith(commit),
        );
      }
      return [world.probes.calls('plan', '/a'), world.probes.calls('plan', '/b')];
    }
    expect(await plansAfter({ 'README.md': 'unread' })).toEqual([1, 1]);
    expect(await plansAfter({ 'a/more.tf': 'output "more" { value = 1 }\n', 'data/other.txt': '' })).toEqual([2, 1]);
    expect(await plansAfter({ 'shared/main.tf': 'output "word" { value = "two" }\n' })).toEqual([2, 2]);
    expect(await plansAfter({ 'data/note.txt': 'second' })).toEqual([2, 3]);
    expect(await world.outputs('b')).toEqual({ all: 'two second' });
    expect((await world.json('explain', 'b')).changed).toEqual(['file data/note.txt']);
  });
});

inOneHome('a computed path with known values', (newWorld) => {
  test('keeps a waiting plan through a commit that the module does not read', async () => {
    const world = await newWorld();
    await world.commit({
      'envs/a/main.tf': `variable "env" { default = "test" }
data "archive_file" "code" {
  type        = "zip"
  source_dir  = "../../src"
  output_path = "\${path.module}/code.zip"
}
output "settings" { value = file("\${path.module}/../../settings/\${var.env}.yaml") }
output "code" { value = data.archive_file.code.output_sha }
`,
      'settings/prod.yaml': 'a: 1',
      'src/index.js': '1',
    });
    await world.source({ interval: '200ms' });
    await world.declare(terraform('a', { path: 'envs/a', vars: vars({ env: 'prod' }) }));
    await world.up();

    async function planAfter(files) {
      const commit = await world.commit(files);
      await world.until('a', 'TerraformPlannedWithChanges', ({ status }) =>
        status.lastAttemptedRevision.endsWith(commit),
      );
      return (await world.json('explain', 'a')).planId;
    }
    const first = await planAfter({ 'README.md': 'one' });
    expect(await planAfter({ 'README.md': 'two', 'settings/other.yaml': '' })).toBe(first);
    const second = await planAfter({ 'settings/prod.yaml': 'a: 2' });
    const third = await planAfter({ 'src/index.js': '2' });
    expect(new Set([first, second, third]).size).toBe(3);
  });
});
