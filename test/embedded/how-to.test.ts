import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nigariBin, start } from '../support/cli.ts';
import { repoRoot } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';

test('the commands of the how-to page work as they stand', async () => {
  const { dir, env, probes } = embeddedWorld();
  cpSync(join(repoRoot, 'examples'), join(dir, 'examples'), { recursive: true });
  symlinkSync(nigariBin, join(probes.bin, 'nigari'));
  const blocks = [...readFileSync(join(repoRoot, 'docs/how-to.md'), 'utf8').matchAll(/```sh\n(.*?)```/gs)];
  expect(blocks.length).toBeGreaterThan(3);
  for (const [, script] of blocks) {
    const { code, all } = await start('bash', ['-eo', 'pipefail', '-c', script], { cwd: dir, env }).exited;
    expect(code, all).toBe(0);
  }
});
