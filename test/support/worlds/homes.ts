import { describe } from 'vitest';
import { embeddedWorld } from './embedded.ts';
import { kubernetesWorld } from './kubernetes.ts';

/** Both engines in both homes. On the cluster, each engine takes one kind of runner. */
const worlds = {
  'embedded, tofu': async () => embeddedWorld('tofu'),
  'embedded, terraform': async () => embeddedWorld('terraform'),
  'kubernetes pods, tofu': () => kubernetesWorld('tofu', { runner: 'pod' }),
  'kubernetes processes, terraform': () => kubernetesWorld('terraform', { runner: 'process' }),
};

/** Runs a suite in the named homes. The suite gets a function that makes a fresh world, and the home's name. */
export function inHomes(names, title, suite) {
  for (const name of names) describe(`${title} (${name})`, () => suite(worlds[name], name));
}

/** With TEST_EVERY_HOME set, a suite runs in all four worlds, and not only in those that are named. */
const inAtLeast = (names) => (title, suite) =>
  inHomes(process.env.TEST_EVERY_HOME ? Object.keys(worlds) : names, title, suite);

/** For what does not depend on which engine runs in which home. */
export const inBothHomes = inAtLeast(['embedded, terraform', 'kubernetes pods, tofu']);

/** The same with the engines swapped, so that suites can share out the four worlds. */
export const inBothHomesSwapped = inAtLeast(['embedded, tofu', 'kubernetes processes, terraform']);

/** For what the core or the runner decides without an adapter's help. A test on a cluster takes twice as long. */
export const inOneHome = inAtLeast(['embedded, tofu']);
