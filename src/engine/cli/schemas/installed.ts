// The providers that `init` has installed for a module.

import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { lockedProviders } from '../../formats/lock-file.ts';
import { currentLock, dataFile } from '../init/data-folder.ts';

export interface InstalledProvider {
  /** Such as `registry.opentofu.org/hashicorp/aws`. */
  address: string;
  /** The real path of its program, if there is just one that the engine can have run. */
  program?: string;
}

export const installedProviders = (moduleDir: string): InstalledProvider[] =>
  lockedProviders(currentLock(moduleDir)).map(({ host, name, version }) => {
    const packageDir = onlyIn(dataFile(moduleDir, 'providers', host, name, version), /^\w+$/);
    const program = packageDir && onlyIn(packageDir, /^terraform-provider-/);
    return { address: `${host}/${name}`, program: program && existsSync(program) ? realpathSync(program) : undefined };
  });

function onlyIn(dir: string, pattern: RegExp): string | undefined {
  const [name, ...others] = existsSync(dir) ? readdirSync(dir).filter((entry) => pattern.test(entry)) : [];
  return name && !others.length ? join(dir, name) : undefined;
}
