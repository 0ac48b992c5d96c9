// Finds out from an object's state which engine wrote it.

import { pullState } from '../engine/cli/commands.ts';
import { lockedProviders } from '../engine/cli/versions.ts';
import type { State } from '../engine/formats/state.ts';
import { storedState } from '../engine/stored/read.ts';
import { type Writer, writerOf } from '../engine/stored/writer.ts';
import { type EngineName, registries } from '../model/engine.ts';
import { messageOf } from '../support/errors.ts';
import type { Context } from './context.ts';
import { currentLock, lastBackend } from './initialize.ts';

/** An engine puts a provider under its own registry, unless the module's code names the other's. */
function spelledOut(context: Context): (address: string) => boolean {
  const own = registries[context.job.inputs.engine.name];
  const locked = lockedProviders(currentLock(context)).map(({ host, name }) => `${host}/${name}`);
  return (address) =>
    !address.startsWith(own) && locked.includes(address) && !locked.includes(address.replace(/^[^/]+/, own));
}

/** Nothing, if the backend cannot be read, or gives other state than the engine got. */
export async function storedWriter(context: Context, { lineage }: State): Promise<Writer | undefined> {
  const { type = 'local', config = {} } = lastBackend(context);
  try {
    const text = await storedState(type, { ...context.session, config, workspace: context.job.inputs.workspace });
    const writer = text === undefined ? undefined : writerOf(text, spelledOut(context));
    return !lineage || writer?.lineage === lineage ? writer : undefined;
  } catch (error) {
    // A parser's message would quote state.
    const why = error instanceof SyntaxError ? 'It is not JSON.' : messageOf(error);
    context.log(`The version that wrote state could not be read from the ${type} backend: ${why}`);
    return undefined;
  }
}

/** For any backend. What the engine prints has its own version and layout, but the providers' stored addresses. */
export async function pulledWriter(context: Context): Promise<EngineName | undefined> {
  const text = await pullState(context.session);
  return text.trim() ? writerOf(text, spelledOut(context)).name : undefined;
}

/** Only tofu-controller's default backend is known without `init`. */
export async function writerBeforeInit({ job, host, session }: Context): Promise<EngineName | undefined> {
  const { backend, workspace } = job.inputs;
  if (backend.kind !== 'kubernetes') return undefined;
  const outside = backend.inCluster ? host.kubeconfig : undefined;
  const access = outside
    ? { config_paths: outside.paths, config_context: outside.context }
    : { in_cluster_config: backend.inCluster, config_path: backend.configPath };
  const config = { ...access, secret_suffix: backend.secretSuffix, namespace: job.object.namespace };
  try {
    const { name, likely } = writerOf((await storedState('kubernetes', { ...session, config, workspace })) ?? '');
    return name ?? likely;
  } catch {
    // There may be no state yet. The check after the plan reports any other fault.
    return undefined;
  }
}
