// Takes a pull request's objects in the order of `spec.dependsOn`, so that each is previewed with the outputs that the
// previews before it have planned.

import { keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import type { Preview } from '../../model/records/previews.ts';
import { dependenciesOf } from '../../model/spec.ts';
import { type Changing, changeBy, type Upstream, upstreamOf } from '../../reconcile/graph/upstream.ts';
import type { Home } from '../../reconcile/ports.ts';
import type { Row } from '../comment/comment.ts';
import type { WatchedObject } from '../context.ts';

export interface Above {
  upstream?: Upstream;
  /** A preview above it is not done yet. */
  unsettled: boolean;
}

/** What the pull request means for one object. `preview` is the current one, if that is done. */
export interface Visited {
  row?: Row;
  preview?: Preview;
  /** It may be affected although it has no row. */
  skipped?: boolean;
}

/** How the pull request changes the object's outputs. Nothing, if they stay as they are. */
function changeOf(
  { object, ledger }: WatchedObject,
  { row, preview, skipped }: Visited,
  above: Above,
): Changing | undefined {
  if (!row && !(skipped && above.upstream)) return undefined;
  const isMade = preview && !preview.error && preview.certainty !== 'deferred';
  return changeBy(object, ledger, isMade ? { ...preview, summary: preview.plan?.summary } : undefined);
}

/** Calls `visit` once for each of `watchedObjects`, after all that it depends on. */
export async function alongChain(
  home: Home,
  watchedObjects: ReadonlyMap<string, WatchedObject>,
  visit: (watched: WatchedObject, above: Above) => Promise<Visited>,
): Promise<void> {
  const passed = new Map<string, Above>();

  async function aboveOf(object: Terraform): Promise<Above> {
    const names = dependenciesOf(object).filter(
      ({ namespace }) => namespace === object.namespace || home.objects.mayCrossNamespaces(object),
    );
    const all: Above[] = [];
    for (const name of names) all.push(await through(name));
    return {
      upstream: upstreamOf(
        undefined,
        all.map(({ upstream }) => upstream),
      ),
      unsettled: all.some(({ unsettled }) => unsettled),
    };
  }

  async function through(name: ObjectName): Promise<Above> {
    const key = keyOf(name);
    const known = passed.get(key);
    if (known) return known;
    // A cycle ends here.
    passed.set(key, { unsettled: false });
    const watched = watchedObjects.get(key);
    const object = await (watched?.object ?? home.objects.get(name));
    const above = object ? await aboveOf(object) : { unsettled: false };
    const visited = watched && (await visit(watched, above));
    // An object without previews may pass changed inputs on to its outputs, so those count as unknown.
    const own = watched && visited ? changeOf(watched, visited, above) : object && above.upstream && { object };
    const result = {
      upstream: upstreamOf(own, [above.upstream]),
      unsettled: above.unsettled || visited?.row?.state === 'planning',
    };
    passed.set(key, result);
    return result;
  }

  for (const { object } of [...watchedObjects.values()]) await through(object);
}
