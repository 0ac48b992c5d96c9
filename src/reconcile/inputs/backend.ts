// Where an object's state is kept.

import { join, posix, resolve } from 'node:path';
import type { ModuleFacts } from '../../model/inputs/module.ts';
import { isState } from '../../model/inputs/module.ts';
import type { Backend } from '../../model/job.ts';
import type { InputObject, InputSpec } from '../../model/roles.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { isWithin } from '../../source/tree.ts';
import { UserError } from '../../support/errors.ts';
import type { Home } from '../ports.ts';

export function backendOf(
  object: InputObject,
  module: ModuleFacts,
  { origin }: Snapshot,
  isUnit: boolean,
  { runners }: Home,
): Backend {
  const { backendConfig: config, cloud } = object.spec;
  if (cloud) return { kind: 'cloud', ...cloud };
  // Terragrunt or a hook generates the backend, where no file of the source shows it.
  const isGenerated = isUnit || (config?.disable && object.spec.hooks?.some(({ stage }) => stage === 'before-init'));
  if (!config || config.disable)
    return isGenerated ? { kind: 'module', type: module.backend } : runners.defaultBackend(object, module);
  if (config.localFile !== undefined) {
    if (!origin) throw new UserError('spec.backendConfig.localFile is only for a local folder.');
    const folder = join(origin, module.dir);
    return {
      kind: 'local-file',
      path: resolve(folder, config.localFile),
      workspaces: join(folder, 'terraform.tfstate.d'),
    };
  }
  if (config.customConfiguration) return { kind: 'custom', hcl: config.customConfiguration };
  return {
    kind: 'kubernetes',
    secretSuffix: config.secretSuffix || object.name,
    inCluster: Boolean(config.inClusterConfig),
    configPath: config.configPath,
    labels: config.labels ?? {},
  };
}

/** State that is kept in a local source is no input, and a runner must not get a copy of it. */
export function withoutOwnState(
  snapshot: Snapshot,
  { backendConfig }: InputSpec,
  dir: string,
  isUnit: boolean,
): Snapshot {
  const file = backendConfig?.localFile;
  if (file === undefined && !isUnit) return snapshot;
  const own = posix.join(dir, file ?? '');
  const lock = posix.join(posix.dirname(own), `.${posix.basename(own)}.lock.info`);
  const isOwn = (path: string) =>
    [own, `${own}.backup`, lock].includes(path) || (isState(path) && (isUnit || isWithin(path, dir)));
  return snapshot.without?.(isOwn) ?? snapshot;
}
