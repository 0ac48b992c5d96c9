import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type {} from 'vitest';
import type { TestProject } from 'vitest/node';
import { chromiumPath } from '../browser.ts';
import { type Cluster, installNigari, startCluster } from '../cluster/cluster.ts';
import { buildImageMeanwhile } from '../image/image.ts';
import { installTools } from '../tools.ts';

declare module 'vitest' {
  interface ProvidedContext {
    cluster: Cluster;
  }
}

export default async function setUp(project: TestProject) {
  // The image and the cluster take a while, so they are made only for tests that use them.
  const code = reachableCode(project.vitest.state.getPaths());
  const uses = (call: string) => code.some((text) => text.includes(call));
  // Chromium downloads meanwhile. Its tests wait for it, and report a failure.
  if (uses('launchBrowser(')) chromiumPath().catch(() => {});

  // The image's first step fetches its Debian base, which needs none of the tools and so goes on beside their install.
  // The rest goes on beside the first tests, which need no image.
  if (uses('builtImage(')) buildImageMeanwhile();
  installTools();
  if (!uses("inject('cluster')")) return undefined;

  const { stop, restartControllerManager, restartApiServer: _, ...cluster } = await startCluster();
  try {
    await installNigari(cluster);
    await restartControllerManager();
  } catch (error) {
    await stop();
    throw error;
  }
  project.provide('cluster', cluster);
  return stop;
}

/** The text of the given files, and of all that they import by relative path. */
function reachableCode(entries: string[]) {
  const files = new Set(entries);
  const code: string[] = [];
  for (const file of files) {
    if (!existsSync(file)) continue;
    const text = readFileSync(file, 'utf8');
    code.push(text);
    for (const [path] of text.matchAll(/(?<=')\.\.?\/[^']+\.ts(?=')/g)) files.add(resolve(dirname(file), path));
  }
  return code;
}
