import { describe } from 'vitest';
import { embeddedWorld } from './embedded-world.ts';
import { kubernetesWorld } from './kubernetes-world.ts';

/** Both engines in both homes. On the cluster, each engine takes one kind of runner. */
const worlds = {
  'embedded, tofu': async () => embeddedWorld('tofu'),
  'embedded, terraform': async () => embeddedWorld('terraform'),
  'kubernetes pods, tofu': () => kubernetesWorld('tofu', { runner: 'pod' }),
  'kubernetes processes, terraform': () => kubernetesWorld('terraform', { runner: 'process' }),
};

/** Runs a suite in every home. The suite gets a function that makes a fresh world. */
export function inEveryHome(title, suite) {
  for (const [name, create] of Object.entries(worlds)) describe(`${title} (${name})`, () => suite(create));
}
