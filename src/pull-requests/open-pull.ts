// Keeps one open pull request's previews, comment and statuses current.

import { planGuardrailsOf } from '../model/guardrails.ts';
import { keyOf } from '../model/objects.ts';
import { previewOf, withPreview } from '../model/records/ledger.ts';
import type { Preview } from '../model/records/previews.ts';
import type { TerraformSet } from '../model/sets.ts';
import { hasVanished, setNameOf } from '../model/sets.ts';
import { isPreviewed } from '../plan/previews.ts';
import { amend } from '../reconcile/act.ts';
import type { Upstream } from '../reconcile/graph/upstream.ts';
import { remembering } from '../support/cache.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { type Impact, impactOn } from './affected.ts';
import { type Above, alongChain } from './chain.ts';
import { type Permissions, permissionsOf } from './commands.ts';
import { ownComment, type Row, shownMark } from './comment/comment.ts';
import { createPublisher, type StoredRow } from './comment/publish.ts';
import { commitCacheMs } from './commits.ts';
import type { RepositoryContext, WatchedObject, WatchedSet } from './context.ts';
import { type Pull, RateLimited } from './forges/forge.ts';
import type { SetChange } from './set-change.ts';
import { changeOfSet, propose } from './set-change.ts';
import type { PreviewSettings } from './settings/preview-settings.ts';
import { branchOf } from './settings/preview-settings.ts';

/** How long a failed fetch is remembered before it is tried again. */
const retryMs = 30_000;

export function followOpenPull(context: RepositoryContext) {
  const { forge } = context;
  const publisher = createPublisher(context);
  const impacts = new Map<string, { version: string; expires: number; impact: Impact }>();
  let details: { version: string; reads: number; permissions: Permissions; base?: string } | undefined;

  /** A forge's times are in whole seconds, so each version is read twice: a comment may have come in the same second. */
  async function readDetails(pull: Pull, polled: boolean) {
    const version = pull.head + pull.baseBranch + pull.version;
    const reads = details?.version === version ? details.reads : 0;
    if (details && reads >= (polled ? 2 : 1)) return details;
    const comments = await forge.comments(pull.number);
    publisher.setComment(ownComment(comments, context.commentId));
    const permissions = await permissionsOf(pull, comments, context.mayWrite);
    details = {
      version,
      reads: reads + 1,
      permissions,
      base: permissions.untrusted ? undefined : await forge.mergeBase(pull),
    };
    return details;
  }

  const setChanges = remembering<SetChange>({ max: 100, ttl: commitCacheMs / 2 });
  let proposed: string[] = [];
  /** Its head at the last sync, unless the base branch had that already. */
  let unmergedHead: string | undefined;

  function changeFor(set: TerraformSet, settings: PreviewSettings, pull: Pull, base: string): Promise<SetChange> {
    const version = [set.uid, set.generation, base, pull.head].join();
    return setChanges(version, async () =>
      changeOfSet(context.home, context.sets, set, await context.compare(settings, pull, base)),
    );
  }

  /** Has an object made for each new folder. The rows stand for those that are not watched yet, and for faults. */
  async function proposeFolders({ set, settings }: WatchedSet, pull: Pull, base: string): Promise<StoredRow[]> {
    const row = (name: string, state: Row['state'], text?: string) => ({
      object: { namespace: set.namespace, name },
      state,
      text,
      ignored: [],
    });
    try {
      const { added, faults } = await changeFor(set, settings, pull, base);
      const wanting = added.filter(({ spec }) => spec.branchPlanner?.enabled !== false);
      const unwatched = wanting.filter(({ name }) => !context.watchedObjects.has(keyOf({ ...set, name })));
      await propose(context.home, context.sets, set, pull.number, unwatched);
      proposed.push(...wanting.map(({ name }) => keyOf({ ...set, name })));
      return [
        ...unwatched.map(({ name }) => row(name, 'planning')),
        ...faults.map(([name, text]) => row(name, 'error', text)),
      ];
    } catch (error) {
      if (error instanceof RateLimited || !(error instanceof UserError)) throw error;
      return [row(set.name, 'error', messageOf(error))];
    }
  }

  async function impactFor(
    key: string,
    watched: WatchedObject,
    pull: Pull,
    base: string,
    replanId?: number,
    upstream?: Upstream,
  ): Promise<Impact> {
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
      if (error instanceof RateLimited || !(error instanceof UserError)) throw error;
      impact = { type: 'error', message: messageOf(error) };
      expires = Date.now() + retryMs;
    }
    impacts.set(key, { version, expires, impact });
    return impact;
  }

  function rowFor({ object }: WatchedObject, impact: Impact, preview: Preview | undefined): StoredRow | undefined {
    if (impact.type === 'none') return undefined;
    const { namespace, name, uid } = object;
    const row = (state: Row['state'], rest: Partial<StoredRow> = {}): StoredRow => ({
      object: { namespace, name },
      state,
      ignored: impact.type === 'plan' ? impact.ignored : [],
      ...rest,
    });
    if (impact.type === 'error') return row('error', { text: impact.message });
    if (impact.type === 'deferred') return row('deferred', { text: impact.reason });
    if (!preview) return row(object.spec.suspend ? 'suspended' : 'planning');
    const { plan, error, pull, certainty = 'exact', reason } = preview;
    if (error) return row('error', { text: error });
    if (!plan) return certainty === 'exact' ? row('no-changes') : row('deferred', { text: reason });
    return row('changes', {
      summary: plan.summary,
      guardrails: plan.guardrails,
      unknown: reason,
      blob: plan.text,
      reportsAt: plan.reportsAt,
      mark: shownMark(context.home.planKey, uid, pull, plan.effect),
      url: context.linkTo(object, pull),
    });
  }

  /** Asks for the preview that the object should have, and drops one that it should not. */
  async function keepCurrent(
    watched: WatchedObject,
    pull: Pull,
    impact: Impact,
    above: Above,
    replanId?: number,
  ): Promise<Preview | undefined> {
    const { object, ledger } = watched;
    const { number, head } = pull;
    // A preview is made again when one of these changes. The last apply counts because it changes the state.
    const keyParts = [
      number,
      impact.type === 'plan' && impact.stamp.fingerprint,
      replanId,
      ledger.lastAttempt?.planId,
      planGuardrailsOf(object)?.key,
      ...(above.upstream ? [above.upstream.key] : []),
    ];
    const request = { pull: number, commit: head, key: sha256(keyParts.join()).slice(0, 24) };
    const isWanted = impact.type === 'plan' && !above.unsettled;
    const work = isWanted
      ? { ...impact, request: { ...request, manifest: impact.manifest || undefined, open: impact.open } }
      : undefined;
    context.setWanted(keyOf(object), number, work);
    if (!work && !above.unsettled && previewOf(ledger, number))
      watched.ledger = await amend(context, object, (current) => withPreview(current, number, undefined));
    return work && isPreviewed(ledger, request) ? previewOf(ledger, number) : undefined;
  }

  return {
    /** The objects for the folders that it adds. */
    proposed: () => proposed,
    /** Makes the next sync read the comments again, after a webhook for this pull request. */
    invalidate(): void {
      if (details) details.reads = 0;
    },

    async sync(pull: Pull, polled: boolean): Promise<void> {
      const followsBase = ({ settings }: { settings: PreviewSettings }) =>
        (branchOf(settings.git) ?? pull.baseBranch) === pull.baseBranch;
      const isRelevant = [...context.watchedObjects.values(), ...context.watchedSets.values()].some(followsBase);
      const { permissions = {}, base } = isRelevant ? await readDetails(pull, polled) : {};
      // A forge writes the merge to the base branch before it calls the pull request merged. It then seems to change
      // nothing, and dropping its previews would lose the merge's approval.
      if (base === pull.head && unmergedHead === pull.head) return;
      unmergedHead = base === pull.head ? undefined : pull.head;
      const rows: StoredRow[] = [];

      const replanId = permissions.replan?.id;
      await alongChain(context, async (watched, above) => {
        // Until the previews above it are done, only its own changes are known.
        const upstream = above.unsettled ? undefined : above.upstream;
        const own: Impact =
          base && followsBase(watched)
            ? await impactFor(keyOf(watched.object), watched, pull, base, replanId, upstream)
            : { type: 'none' };
        const impact: Impact = above.unsettled && own.type === 'error' ? { type: 'none' } : own;
        const preview = await keepCurrent(watched, pull, impact, above, replanId);
        const row = rowFor(watched, impact, preview);
        if (row) rows.push(row);
        return { row, preview, skipped: !followsBase(watched) || watched.object.spec.branchPlanner?.enablePathScope };
      });
      proposed = [];
      for (const watched of context.watchedSets.values()) {
        const more = base && followsBase(watched) ? await proposeFolders(watched, pull, base) : [];
        rows.push(...more.filter(({ object }) => !rows.some((row) => keyOf(row.object) === keyOf(object))));
      }
      for (const key of impacts.keys()) if (!context.watchedObjects.has(key)) impacts.delete(key);
      if (isRelevant) await publisher.publish(pull, permissions, rows);
    },
  };
}
