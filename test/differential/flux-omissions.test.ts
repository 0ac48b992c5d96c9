// Where Flux's artifact differs from a checkout, nigari says so.
import { expect, test } from 'vitest';
import { pointerTo } from '../support/git/lfs.ts';
import { serveArtifacts } from '../support/servers/artifacts.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';
import { gitRepository, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

test('a missing file names the exclusions, a listing warns, and a pointer stops only its own module', async () => {
  const [world, server] = [await kubernetesWorld('tofu', { runner: 'process' }), await serveArtifacts()];
  const files = {
    'named/main.tf': 'output "a" { value = filesha256("lambda.zip") }',
    'listed/main.tf': 'resource "terraform_data" "object" { for_each = fileset("www", "**") }',
    'listed/www/index.html': '',
    'large/main.tf': 'output "a" { value = file("app.bin") }',
    'large/app.bin': pointerTo('content'),
  };
  await world.declare(gitRepository('https://git.invalid/infra'));
  await world.declare(...['named', 'listed', 'large'].map((name) => terraform(name)));
  const artifact = server.publish(files, `main@sha1:${'a'.repeat(40)}`);
  await world.patch('GitRepository', 'repo', { status: { artifact } }, 'status');
  await world.up('--sources', 'flux');

  const messageOf = async (name, reason) => readyOf(await world.until(name, reason)).message;
  expect(await messageOf('named', 'TFExecPlanFailed')).toMatch(
    /lambda\.zip.*default exclusions.*\*\.zip.*spec\.ignore/s,
  );
  expect(await messageOf('large', 'ArtifactFailed')).toContain('large/app.bin is a Git LFS pointer');
  await world.pending('listed');
  const { text } = await world.json('show', 'plan', 'listed');
  expect(text).toMatch(/Warning: listed\/main.tf:1 takes the files of a folder.*default exclusions/);
});
