// Keeps one open pull request's previews, comment and statuses current.

import { planGuardrailsOf } from '../model/guardrails.ts';
import { keyOf } from '../model/objects.ts';
import { previewOf, withPreview } from '../model/records/ledger.ts';
import type { Preview } from '../model/records/previews.ts';
import { isPreviewed } from '../plan/previews.ts';
import { amend } from '../reconcile/act.ts';
import { sha256 } from '../support/hash.ts';
import { trusts } from './commands.ts';
import type { Row } from './comment/comment.ts';
import { createPublisher, type StoredRow } from './comment/publish.ts';
import { rowFor, unplannedRow } from './comment/rows.ts';
import type { RepositoryContext, WatchedObject, WatchedSet } from './context.ts';
import type { CommentId, Pull } from './forges/forge.ts';
import type { Impact } from './impact/affected.ts';
import { type Above, alongChain } from './impact/chain.ts';
import { createImpacts, faultIn } from './impact/impacts.ts';
import { propose } from './impact/set-change.ts';
import { createPullDetails } from './pull-details.ts';
import { branchOf, type PreviewSettings } from './settings/preview-settings.ts';
import { type Outcome, unaffected } from './statuses/overall.ts';

const specOf = (watched: WatchedObject | WatchedSet) =>
  'set' in watched ? (watched.set.spec.template?.spec ?? {}) : watched.object.spec;

export function followOpenPull(context: RepositoryContext) {
  const publisher = createPublisher(context);
  const details = createPullDetails(context, publisher.setComment);
  const impacts = createImpacts(context);
  let proposed: string[] = [];
  /** Its head, if no object here follows its base branch. */
  let ignoredHead: string | undefined;
  /** The objects and sets that the last sync has answered for. */
  let covered = new Set<string>();
  let coveredBase: string | undefined;
  const watchedKeys = () => [...context.watchedObjects.keys(), ...context.watchedSets.keys()];
  /** Its head at the last sync, unless the base branch had that already. */
  let unmergedHead: string | undefined;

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
      const { added, faults } = await impacts.changeFor(set, settings, pull, base);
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
    invalidate: details.invalidate,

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
      const { permissions = {} } = isRelevant ? await details.read(pull, polled) : {};
      // The spec of one that is left out may be invalid.
      const isTrustedBy = (watched: WatchedObject | WatchedSet) =>
        trusts(watched.leftOut ? {} : specOf(watched), pull, permissions);
      const base = [...following, ...sets].some(isTrustedBy) ? await details.readBase(pull) : undefined;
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
            ? await impacts.impactFor(watched, pull, base, replanId, upstream)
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
      impacts.keepOnly(objects);
      const isHeld = !base || rows.some(({ state }) => state === 'untrusted');
      const shown = { ...permissions, untrusted: isHeld ? permissions.untrusted : undefined };
      if (isRelevant) await publisher.publish(pull, shown, rows, { others: others.outcomes, polled });
      covered = new Set(keys);
      coveredBase = pull.baseBranch;
    },
  };
}
