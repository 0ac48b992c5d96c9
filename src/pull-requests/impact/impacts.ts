// Remembers what one pull request means for each object and set, until one of them or the pull request changes.
import { keyOf } from '../../model/objects.ts';
import { hasVanished, setNameOf, type TerraformSet } from '../../model/sets.ts';
import type { Upstream } from '../../reconcile/graph/upstream.ts';
import { remembering } from '../../support/cache.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import type { RepositoryContext, WatchedObject } from '../context.ts';
import { type CommentId, type Pull, RateLimited } from '../forges/forge.ts';
import type { PreviewSettings } from '../settings/preview-settings.ts';
import { type Impact, impactOn } from './affected.ts';
import { commitCacheMs } from './commits.ts';
import { changeOfSet, type SetChange } from './set-change.ts';

/** How long a failed fetch is remembered before it is tried again. */
const retryMs = 30_000;

/**
 * The text of an error for a row. It throws a rate limit, and an unexpected error unless the object is left out: the
 * spec of such an object may not even fit the schema.
 */
export function faultIn(error: unknown, leftOut: string | undefined): string {
  if (error instanceof RateLimited || !(leftOut || error instanceof UserError)) throw error;
  return leftOut ?? messageOf(error);
}

export function createImpacts(context: RepositoryContext) {
  const impacts = new Map<string, { version: string; expires: number; impact: Impact }>();
  const setChanges = remembering<SetChange>({ max: 100, ttl: commitCacheMs / 2 });

  function changeFor(set: TerraformSet, settings: PreviewSettings, pull: Pull, base: string): Promise<SetChange> {
    const version = [set.uid, set.generation, base, pull.head].join();
    return setChanges(version, async () =>
      changeOfSet(context.home, context.sets, set, await context.compare(settings, pull, base)),
    );
  }

  async function impactFor(
    watched: WatchedObject,
    pull: Pull,
    base: string,
    replanId?: CommentId,
    upstream?: Upstream,
  ): Promise<Impact> {
    const key = keyOf(watched.object);
    const version = [watched.version, base, pull.head, replanId, upstream?.key].join();
    const known = impacts.get(key);
    if (known?.version === version && Date.now() < known.expires) return known.impact;
    let impact: Impact;
    let expires = Number.POSITIVE_INFINITY;
    try {
      const { object, settings } = watched;
      const set = context.home.sets.get({ namespace: object.namespace, name: setNameOf(object) ?? '' });
      const ofSet =
        set && !set.problem && !hasVanished(object) ? await changeFor(set, settings, pull, base) : undefined;
      impact = await impactOn(context, object, await context.compare(settings, pull, base), ofSet, upstream);
      // It expires before the store may drop its files, which a later plan would need.
      if (impact.type === 'plan') expires = Date.now() + commitCacheMs / 2;
    } catch (error) {
      impact = { type: 'error', message: faultIn(error, watched.leftOut) };
      expires = Date.now() + retryMs;
    }
    impacts.set(key, { version, expires, impact });
    return impact;
  }

  return {
    changeFor,
    impactFor,
    /** Forgets the objects that are no longer watched. */
    keepOnly(objects: ReadonlyMap<string, WatchedObject>): void {
      for (const key of impacts.keys()) if (!objects.has(key)) impacts.delete(key);
    },
  };
}
