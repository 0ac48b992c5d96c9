import { expect, test } from 'vitest';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { greeting, terraform } from '../support/worlds/manifests.ts';

inBothHomesSwapped('replan', (newWorld) => {
  test('it answers with the plan, with no changes, and with the error', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting() });
    await world.declare(terraform('app'));
    await world.up();
    const id = await world.pending('app');

    const changes = await world.cli('replan', 'app');
    expect(changes.code).toBe(0);
    expect(changes.stdout).toContain(id);
    expect(changes.stdout).toContain('terraform_data.greeting will be created');
    await world.approve('app', id);
    await world.applied('app', id);

    for (const { code, stdout } of await Promise.all([world.cli('replan', 'app'), world.cli('replan', 'app')])) {
      expect(code).toBe(0);
      expect(stdout).toMatch(/^No changes\./);
    }
    expect(world.printed()).toContain('terraform_data.greeting: Refreshing state...');

    await world.commit({ 'app/broken.tf': '\n\noutput "x" {\n  value = var.nowhere\n}\n' });
    const broken = await world.cli('replan', 'app');
    expect(broken.code).toBe(1);
    expect(broken.stderr).toContain('app/broken.tf:4: Reference to undeclared input variable');

    await world.commit({ 'app/broken.tf': '\nresource "terraform_data" "x" {\n' });
    expect(await world.cli('replan', 'app')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('app/broken.tf:2: Unclosed'),
    });
    await world.until('app', 'TFExecInitFailed');
  });

  test('--timeout gives up waiting, and a missing input is an answer too', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting() });
    await world.declare(terraform('app', { varsFrom: [{ kind: 'Secret', name: 'absent' }] }));
    await world.up();
    await world.until('app', 'VarsGenerationFailed');
    expect(await world.cli('replan', 'app')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('absent does not exist'),
    });

    const gate = world.probes.close('before-plan');
    await world.declare(terraform('app'));
    await gate.reached();
    expect(await world.cli('replan', 'app', '--timeout', '200ms')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Timed out'),
    });
    gate.open();
    await world.pending('app');
  });
});
