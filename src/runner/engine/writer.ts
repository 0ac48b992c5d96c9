// Finds out from an object's state which engine wrote it.

import { join } from 'node:path';
import { lockedProviders } from '../../engine/formats/lock-file.ts';
import type { State } from '../../engine/formats/state.ts';
import type { BackendPlace } from '../../engine/stored/place.ts';
import { storedState } from '../../engine/stored/read.ts';
import { type Writer, writerOf } from '../../engine/stored/writer.ts';
import { type EngineName, registries } from '../../model/inputs/engine.ts';
import type { Job } from '../../model/job.ts';
import { messageOf } from '../../support/errors.ts';
import type { RunnerHost } from '../host.ts';
import type { EngineServices } from '../services.ts';

/** An engine puts a provider under its own registry, unless the module's code names the other's. */
function spelledOut({ job, driver }: EngineServices): (address: string) => boolean {
  const own = registries[job.inputs.engine.name];
  const locked = lockedProviders(driver.installed().lock).map(({ host, name }) => `${host}/${name}`);
  return (address) =>
    !address.startsWith(own) && locked.includes(address) && !locked.includes(address.replace(/^[^/]+/, own));
}

/** Nothing, if the backend cannot be read, or gives other state than the engine got. */
export async function storedWriter(services: EngineServices, { lineage }: State): Promise<Writer | undefined> {
  const { driver, output } = services;
  try {
    const text = await driver.state.readStored();
    const writer = text === undefined ? undefined : writerOf(text, spelledOut(services));
    return !lineage || writer?.lineage === lineage ? writer : undefined;
  } catch (error) {
    // A parser's message would quote state.
    const why = error instanceof SyntaxError ? 'It is not JSON.' : messageOf(error);
    const { type = 'local' } = driver.state.backend();
    output.log(`The version that wrote state could not be read from the ${type} backend: ${why}`);
    return undefined;
  }
}

/** For any backend. What the engine prints has its own version and layout, but the providers' stored addresses. */
export async function pulledWriter(services: EngineServices): Promise<EngineName | undefined> {
  const text = await services.driver.state.pull();
  return text.trim() ? writerOf(text, spelledOut(services)).name : undefined;
}

/** Only tofu-controller's default backend is known without `init`. */
export async function writerBeforeInit(
  job: Job,
  host: RunnerHost,
  running: Pick<BackendPlace, 'env' | 'signal'>,
): Promise<EngineName | undefined> {
  const { backend, workspace } = job.inputs;
  if (backend.kind !== 'kubernetes') return undefined;
  const outside = backend.inCluster ? host.kubeconfig : undefined;
  const access = outside
    ? { config_paths: outside.paths, config_context: outside.context }
    : { in_cluster_config: backend.inCluster, config_path: backend.configPath };
  const config = { ...access, secret_suffix: backend.secretSuffix, namespace: job.object.namespace };
  const place = { ...running, cwd: join(host.workDir, job.inputs.dir), config, workspace };
  try {
    const { name, likely } = writerOf((await storedState('kubernetes', place)) ?? '');
    return name ?? likely;
  } catch {
    // There may be no state yet. The check after the plan reports any other fault.
    return undefined;
  }
}
