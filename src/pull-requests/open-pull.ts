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
import { type Permissions, permissionsOf, trusts } from './commands.ts';
import { ownComment, type Row } from './comment/comment.ts';
import { createPublisher, type StoredRow } from './comment/publish.ts';
import { rowFor, unplannedRow } from './comment/rows.ts';
import { commitCacheMs } from './commits.ts';
import type { RepositoryContext, WatchedObject, WatchedSet } from './context.ts';
import { type CommentId, type Pull, RateLimited } from './forges/forge.ts';
import type { SetChange } from './set-change.ts';
import { changeOfSet, propose } from './set-change.ts';
import type { PreviewSettings } from './settings/preview-settings.ts';
import { branchOf } from './settings/preview-settings.ts';
import { type Outcome, unaffected } from './statuses/overall.ts';

/** How long a failed fetch is remembered before it is tried again. */
const retryMs = 30_000;

const specOf = (watched: WatchedObject | WatchedSet) =>
  'set' in watched ? (watched.set.spec.template?.spec ?? {}) : watched.object.spec;

/** The text for a row. Any error will do for what is left out, since its spec may not even fit the schema. */
function faultIn(error: unknown, leftOut: string | undefined): string {
  if (error instanceof RateLimited || !(leftOut || error instanceof UserError)) throw error;
  return leftOut ?? messageOf(error);
}

export function followOpenPull(context: RepositoryContext) {
  const { forge } = context;
  const publisher = createPublisher(context);
  const impacts = new Map<string, { version: string; expires: number; impact: Impact }>();
  let details: { version: string; said: string; reads: number; permissions: Permissions; base?: string } | undefined;

  /**
   * A forge's times are in whole seconds, so each version is read twice: a comment may have come in the same second.
   * Where there are no versions, each poll reads the comments.
   */
  async function readDetails(pull: Pull, polled: boolean) {
    const version = pull.head + pull.baseBranch + pull.version;
    const reads = details?.version === version ? details.reads : 0;
    const isEveryPoll = polled && pull.version === undefined;
    if (details && reads >= (polled ? 2 : 1) && !isEveryPoll) return details;
    const comments = await forge.comments(pull.number);
    publisher.setComment(ownComment(comments, context.commentId));
    const said = sha256(JSON.stringify(comments));
    if (details?.said === said && reads >= 2) return details;
    details = { version, said, reads: reads + 1, permissions: await permissionsOf(pull, comments, context.mayWrite) };
    return details;
  }

  /** It is not asked for while nothing trusts the pull request, and without it nothing is fetched. */
  async function readBase(pull: Pull): Promise<string> {
    const current = details;
    const base = current?.base ?? (await forge.mergeBase(pull));
    if (current) current.base = base;
    return base;
  }

  const setChanges = remembering<SetChange>({ max: 100, ttl: commitCacheMs / 2 });
  let proposed: string[] = [];
  /** Its head, if no object here follows its base branch. */
  let ignoredHead: string | undefined;
  /** The objects and sets that the last sync has answered for. */
  let covered = new Set<string>();
  let coveredBase: string | undefined;
  const watchedKeys = () => [...context.watchedObjects.keys(), ...context.watchedSets.keys()];
  /** Its head at the last sync, unless the base branch had that already. */
  let unmergedHead: string | undefined;

  function changeFor(set: TerraformSet, settings: PreviewSettings, pull: Pull, base: string): Promise<SetChange> {
    const version = [set.uid, set.generation, base, pull.head].join();
    return setChanges(version, async () =>
      changeOfSet(context.home, context.sets, set, await context.compare(settings, pull, base)),
    );
  }

  /** Has an object made for each new folder. The rows stand for those that are not watched yet, and for faults. */
  async function proposeFolders(
    { set, settings, leftOut }: WatchedSet,
    pull: Pull,
    base: string,
    isTrusted: boolean,
  ): Promise<StoredRow[]> {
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
      const faulty = faults.map(([name, text]) => row(name, 'error', text));
      if (leftOut || !isTrusted)
        return [...unwatched.map(({ name }) => row(name, leftOut ? 'left-out' : 'untrusted', leftOut)), ...faulty];
      await propose(context.home, context.sets, set, pull.number, unwatched);
      proposed.push(...wanting.map(({ name }) => keyOf({ ...set, name })));
      return [...unwatched.map(({ name }) => row(name, 'planning')), ...faulty];
    } catch (error) {
      return [row(set.name, 'error', faultIn(error, leftOut))];
    }
  }

  async function impactFor(
    key: string,
    watched: WatchedObject,
    pull: Pull,
    base: string,
    replanId?: CommentId,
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
      impact = { type: 'error', message: faultIn(error, watched.leftOut) };
      expires = Date.now() + retryMs;
    }
    impacts.set(key, { version, expires, impact });
    return impact;
  }

  /** Asks for the preview that the object should have, and drops one that it should not. */
  async function keepCurrent(
    watched: WatchedObject,
    pull: Pull,
    impact: Impact,
    above: Above,
    replanId?: CommentId,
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
    /** Nothing, until it has been synced at this head and base branch, and with all that is watched now. */
    outcomeAt({ head, baseBranch }: Pull): Outcome | undefined {
      const outcome = ignoredHead ? unaffected(ignoredHead) : publisher.outcome();
      const isCurrent = outcome?.head === head && coveredBase === baseBranch;
      return isCurrent && watchedKeys().every((key) => covered.has(key)) ? outcome : undefined;
    },
    isIgnored: () => ignoredHead !== undefined,
    /** Makes the next sync read the comments again, after a webhook for this pull request. */
    invalidate(): void {
      if (details) details.reads = 0;
    },

    async sync(pull: Pull, polled: boolean): Promise<void> {
      const followsBase = ({ settings }: { settings: PreviewSettings }) =>
        (branchOf(settings.git) ?? pull.baseBranch) === pull.baseBranch;
      const [keys, others] = [watchedKeys(), context.othersFor(pull)];
      const objects = new Map([
        ...others.objects.map((each) => [keyOf(each.object), each] as const),
        ...context.watchedObjects,
      ]);
      const sets = [...context.watchedSets.values(), ...others.sets].filter(followsBase);
      const following = [...objects.values()].filter(followsBase);
      const isRelevant = following.length + sets.length > 0;
      ignoredHead = isRelevant ? undefined : pull.head;
      const { permissions = {} } = isRelevant ? await readDetails(pull, polled) : {};
      // The spec of one that is left out may be invalid.
      const isTrustedBy = (watched: WatchedObject | WatchedSet) =>
        trusts(watched.leftOut ? {} : specOf(watched), pull, permissions);
      const base = [...following, ...sets].some(isTrustedBy) ? await readBase(pull) : undefined;
      // A forge writes the merge to the base branch before it calls the pull request merged. It then seems to change
      // nothing, and dropping its previews would lose the merge's approval.
      if (base === pull.head && unmergedHead === pull.head) return;
      unmergedHead = base === pull.head ? undefined : pull.head;
      const rows: StoredRow[] = [];

      const replanId = permissions.replan?.id;
      await alongChain(context.home, objects, async (watched, above) => {
        const { object, leftOut } = watched;
        // Until the previews above it are done, only its own changes are known.
        const upstream = above.unsettled ? undefined : above.upstream;
        const own: Impact =
          base && followsBase(watched)
            ? await impactFor(keyOf(object), watched, pull, base, replanId, upstream)
            : { type: 'none' };
        const impact: Impact = above.unsettled && own.type === 'error' ? { type: 'none' } : own;
        const isPlanned = !leftOut && isTrustedBy(watched);
        const preview = leftOut
          ? undefined
          : await keepCurrent(watched, pull, isPlanned ? impact : { type: 'none' }, above, replanId);
        const row = isPlanned ? rowFor(context, watched, impact, preview) : unplannedRow(watched, impact);
        if (row) rows.push(row);
        return { row, preview, skipped: !followsBase(watched) || object.spec.branchPlanner?.enablePathScope };
      });
      proposed = [];
      for (const watched of sets) {
        const more = base ? await proposeFolders(watched, pull, base, isTrustedBy(watched)) : [];
        rows.push(...more.filter(({ object }) => !rows.some((row) => keyOf(row.object) === keyOf(object))));
      }
      for (const key of impacts.keys()) if (!objects.has(key)) impacts.delete(key);
      const isHeld = !base || rows.some(({ state }) => state === 'untrusted');
      const shown = { ...permissions, untrusted: isHeld ? permissions.untrusted : undefined };
      if (isRelevant) await publisher.publish(pull, shown, rows, { others: others.outcomes, polled });
      covered = new Set(keys);
      coveredBase = pull.baseBranch;
    },
  };
}
