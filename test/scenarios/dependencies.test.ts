import { expect, test } from 'vitest';
import { inBothHomes } from '../support/worlds/homes.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const producer = `
variable "zone" { type = string }
output "zone" { value = var.zone }
output "names" { value = ["one", var.zone] }
output "ports" { value = { http = 80, huge = 9007199254740993 } }
output "text" { value = ["kept", "as text"] }
`;
const consumer = `
variable "zone" { type = string }
variable "names" { type = list(string) }
variable "ports" { type = map(number) }
variable "text" { type = string }
resource "terraform_data" "all" {
  input = "\${var.zone} \${join("+", var.names)} \${var.ports.huge} \${jsondecode(var.text)[1]}"
}
output "all" { value = terraform_data.all.input }
`;

inBothHomes('dependencies', (newWorld) => {
  test("A's outputs feed B, which waits for A and plans again when they change", async () => {
    const world = await newWorld();
    await world.commit({ 'a/main.tf': producer, 'b/main.tf': consumer });
    const a = (zone, spec) =>
      terraform('a', { vars: vars({ zone }), writeOutputsToSecret: { name: 'a-outputs' }, ...spec });
    const feed = { dependsOn: [{ name: 'a' }], varsFrom: [{ kind: 'Secret', name: 'a-outputs' }] };
    await world.declare(a('north'), terraform('b', { ...feed, approvePlan: 'auto' }));
    await world.up();
    const id = await world.pending('a');
    await world.until('b', 'DependencyNotReady');
    expect(await world.history('b')).toEqual([]);

    await world.approve('a', id);
    expect((await world.applied('a', id, 'TerraformOutputsWritten')).status.availableOutputs).toEqual([
      'names',
      'ports',
      'text',
      'zone',
    ]);
    const first = (await world.applied('b')).status.plan.lastApplied;
    expect(await world.outputs('b')).toEqual({ all: 'north one+north 9007199254740993 as text' });

    await world.declare(a('south', { approvePlan: 'auto' }));
    await world.until('b', 'TerraformAppliedSucceed', ({ status }) => status.plan.lastApplied !== first);
    expect((await world.history('b'))[0].cause).toEqual({
      kind: 'inputs',
      changed: ['variable names', 'variable zone'],
    });
    expect((await world.json('show', 'plan', 'b')).text).toContain('south one+south');
  });

  test('a cycle is named, a missing output is an error, and neither stops other objects', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting() });
    const object = (name, spec) => terraform(name, { path: 'app', approvePlan: 'auto', ...spec });
    await world.declare(
      object('a', { dependsOn: [{ name: 'b' }] }),
      object('b', { dependsOn: [{ name: 'a' }] }),
      object('c', { writeOutputsToSecret: { name: 'out', outputs: ['nothing'] } }),
      object('d', { dependsOn: [{ name: 'c', namespace: 'other' }] }),
      object('e'),
    );
    await world.up();
    await world.applied('e');
    const cycle = await world.until('a', 'DependencyNotReady', (resource) =>
      readyOf(resource).message.includes('cycle'),
    );
    expect(readyOf(cycle).message).toMatch(/cycle: \S+\/a -> \S+\/b -> \S+\/a\. /);
    expect(readyOf(await world.until('c', 'OutputsWritingFailed')).message).toContain('no output "nothing"');
    await world.until('d', 'AccessDenied');
  });

  test('run exits with 1 for a misspelt dependency, even beside a plan that waits, and with 2 once it is corrected', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting() });
    const objects = (name) => [terraform('base', { path: 'app' }), terraform('app', { dependsOn: [{ name }] })];
    await world.declare(...objects('bsae'));
    if (world.cluster) await world.up();
    expect((await world.run()).code).toBe(1);
    expect((await world.get('app')).status.dependencyFailed).toBe(true);

    await world.declare(...objects('base'));
    expect((await world.run('--changed')).code).toBe(2);
    expect((await world.get('app')).status.dependencyFailed).toBeUndefined();
  });
});
