import { delimiter, resolve } from 'node:path';
import which from 'which';
import { upstreamOpenTofu } from '../../model/inputs/engine.ts';
import type { Engine } from './products.ts';

export const pinnedOpenTofu = upstreamOpenTofu;
/** For a machine that can reach no source of the pinned version. */
export const fallbackOpenTofu = '1.11.5';

/** `1.11` for `1.11.5`. */
export const seriesOf = (version: string): string => version.split('.').slice(0, 2).join('.');

/** Named by series, since conda-forge gives its newest patch release. */
export const cachedOpenTofu = (cacheDir: string, version = pinnedOpenTofu): string =>
  resolve(cacheDir, 'opentofu', seriesOf(version), 'tofu');

/** Where the default engine may be, the newest first. */
export const ownOpenTofus = (cacheDir: string): string[] =>
  [pinnedOpenTofu, fallbackOpenTofu].map((version) => cachedOpenTofu(cacheDir, version));

export const cachedEngine = (cacheDir: string, name: Engine['name'], version: string): string =>
  resolve(cacheDir, 'engines', name, version, name);

export function findOnPath(name: string, env: NodeJS.ProcessEnv): string | undefined {
  // An empty entry means the working folder, which may be a checkout of someone else's code.
  const path = (env.PATH ?? '').split(delimiter).filter(Boolean).join(delimiter);
  const found = path && which.sync(name, { path, nothrow: true });
  return found ? resolve(found) : undefined;
}
