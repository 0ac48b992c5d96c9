// The homes in which objects are deleted, with what a user or an operator can do to them from outside.
import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import type { Home, Lifecycle } from '../../src/reconcile/ports.ts';
import { harnesses } from './harnesses.ts';

export interface LifecycleHarness {
  home: Home & { lifecycle: Lifecycle };
  namespace: string;
  declare(...manifests: object[]): Promise<void>;
  /** Deletes an object, as a user does. */
  remove(name: string): Promise<unknown>;
  /** Resolves once an object that is declared next counts as younger than this one. */
  age(name: string): Promise<void>;
  /** Leaves of an object's records only what a backup has. */
  keepOnlyBackup(name: string): Promise<unknown>;
  /** The state in the home's default backend. */
  writeState(name: string, state: object): Promise<void>;
  readState(name: string): Promise<object | undefined>;
}

async function kubernetes(): Promise<LifecycleHarness> {
  const { world, home, namespace } = await harnesses.kubernetes('process');
  return {
    home,
    namespace,
    declare: world.declare,
    remove: (name) => world.remove('Terraform', name),
    async age(name) {
      // The API server keeps times in whole seconds.
      const created = Date.parse((await world.get(name)).metadata.creationTimestamp);
      await expect.poll(() => Date.now()).toBeGreaterThan(created + 1000);
    },
    keepOnlyBackup: (name) => world.remove('TerraformRun', `${name}.latest`),
    writeState: (name, state) =>
      world.declare({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: `tfstate-default-${name}` },
        data: { tfstate: gzipSync(JSON.stringify(state)).toString('base64') },
      }),
    readState: world.state,
  };
}

export const lifecycleHarnesses = { kubernetes };
