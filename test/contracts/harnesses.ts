// Each home's adapters, with no controller around them.

import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openHome as openEmbedded } from '../../src/embedded/home.ts';
import { rememberCommand } from '../../src/embedded/manifests/commands.ts';
import { syncManifests } from '../../src/embedded/manifests/sync.ts';
import { createRunnerPool } from '../../src/embedded/runners/pool.ts';
import { createApi } from '../../src/kubernetes/api/api.ts';
import { connectionFor } from '../../src/kubernetes/api/config.ts';
import { openHome as openKubernetes } from '../../src/kubernetes/home.ts';
import { nigariBin } from '../support/cli.ts';
import { repoRoot } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { kubernetesWorld } from '../support/worlds/kubernetes.ts';

async function embedded() {
  const world = embeddedWorld();
  const pool = createRunnerPool(join(repoRoot, 'dist', 'process-runner.js'));
  const { home, close } = openEmbedded(world.db(), {
    manages: () => true,
    managesSet: () => true,
    fetch: 'once',
    pool,
    engine: join(world.probes.bin, 'tofu'),
  });
  onTestFinished(close);
  rememberCommand(world.db(), { paths: [world.manifests] }, { passEnv: [], crossNamespace: false });
  const write = world.declare;
  world.declare = async (...objects) => {
    await write(...objects);
    syncManifests(world.db());
  };
  return { world, home, namespace: 'default', pool };
}

/** A suite that runs no job takes `process`, which needs neither the image nor a node. */
async function kubernetes(runner = 'pod') {
  const world = await kubernetesWorld('tofu', { runner });
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  const { namespace } = world;
  const home = await openKubernetes({
    api: createApi(await connectionFor({ kubeconfig: world.cluster.kubeconfig })),
    namespace,
    planKey: 'key',
    shard: 'contract',
    runner,
    image: world.image,
    script: nigariBin,
    sources: 'native',
    cacheDir: join(world.dir, 'cache'),
    crossNamespace: false,
    idleMs: 600_000,
    startTimeoutMs: 600_000,
    signal: stopping.signal,
    leading: () => true,
    onError: console.error,
  });
  return { world, home, namespace };
}

export const harnesses = { embedded, kubernetes };
