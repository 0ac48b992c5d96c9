import { type Api, unless } from './api.ts';
import type { Kind } from './kinds.ts';

/** The kind in the version that the cluster serves, if it does. Older releases of Flux have some only as v1beta2. */
export async function servedAs(api: Api, kind: Kind): Promise<Kind | undefined> {
  for (const apiVersion of [kind.apiVersion, `${kind.apiVersion}beta2`]) {
    const served = await unless(api.send<{ resources: { name: string }[] }>('GET', `/apis/${apiVersion}`), 404);
    if (served?.resources.some(({ name }) => name === kind.plural)) return { ...kind, apiVersion };
  }
  return undefined;
}
