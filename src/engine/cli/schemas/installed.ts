// The providers that `init` has installed for a module.

import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { lockedProviders } from '../../formats/lock-file.ts';
import { currentLock, dataFile } from '../init/data-folder.ts';

export interface InstalledProvider {
  /** Such as `registry.opentofu.org/hashicorp/aws`. */
  address: string;
  /** The real path of its program. It throws unless there is just one that the engine can have run. */
  program(): string;
}

export const installedProviders = (moduleDir: string): InstalledProvider[] =>
  lockedProviders(currentLock(moduleDir)).map(({ host, name, version }) => ({
    address: `${host}/${name}`,
    program() {
      const versionDir = dataFile(moduleDir, 'providers', host, name, version);
      const platforms = readdirSync(versionDir).filter((platform) => !platform.endsWith('.lock'));
      const packageDir = join(versionDir, onlyOne(platforms));
      const programs = readdirSync(packageDir).filter((file) => file.startsWith('terraform-provider-'));
      return realpathSync(join(packageDir, onlyOne(programs)));
    },
  }));

function onlyOne([name, ...others]: string[]): string {
  if (!name || others.length) throw new Error("The provider's package does not hold just one program.");
  return name;
}
