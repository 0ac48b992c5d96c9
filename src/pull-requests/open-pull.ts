// Keeps one open pull request's previews, comment and statuses current.

import { planGuardrailsOf } from '../model/guardrails.ts';
import { previewOf, withPreview } from '../model/records/ledger.ts';
import type { PreviewRequest } from '../model/records/previews.ts';
import { isPreviewed } from '../plan/previews.ts';
import { amend } from '../reconcile/act.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { type Impact, impactOn } from './affected.ts';
import { type Permissions, permissionsOf } from './commands.ts';
import { ownComment, type Row, shownMark } from './comment/comment.ts';
import { createPublisher, type StoredRow } from './comment/publish.ts';
import { commitCacheMs } from './commits.ts';
import type { RepositoryContext, WatchedObject } from './context.ts';
import { type Pull, RateLimited } from './forges/forge.ts';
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

  async function impactFor(
    key: string,
    watched: WatchedObject,
    pull: Pull,
    base: string,
    replanId?: number,
  ): Promise<Impact> {
    const version = [watched.version, base, pull.head, replanId].join();
    const known = impacts.get(key);
    if (known?.version === version && Date.now() < known.expires) return known.impact;
    let impact: Impact;
    let expires = Number.POSITIVE_INFINITY;
    try {
      impact = await impactOn(context, watched.object, await context.compare(watched.settings, pull, base));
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

  function rowFor({ object, ledger }: WatchedObject, impact: Impact, request?: PreviewRequest): StoredRow | undefined {
    if (impact.type === 'none') return undefined;
    const { namespace, name, uid } = object;
    const row = (state: Row['state'], rest: Partial<StoredRow> = {}): StoredRow => ({
      object: { namespace, name },
      state,
      ignored: impact.type === 'plan' ? impact.ignored : [],
      ...rest,
    });
    if (impact.type === 'error') return row('error', { text: impact.message });
    const preview = request && isPreviewed(ledger, request) ? previewOf(ledger, request.pull) : undefined;
    if (!preview) return row(object.spec.suspend ? 'suspended' : 'planning');
    const { plan, error, pull } = preview;
    if (!plan) return error ? row('error', { text: error }) : row('no-changes');
    const mark = shownMark(context.home.planKey, uid, pull, plan.effect);
    return row('changes', {
      summary: plan.summary,
      guardrails: plan.guardrails,
      blob: plan.text,
      mark,
      url: context.linkTo(object, pull),
    });
  }

  return {
    /** Makes the next sync read the comments again, after a webhook for this pull request. */
    invalidate(): void {
      if (details) details.reads = 0;
    },

    async sync(pull: Pull, polled: boolean): Promise<void> {
      const { number, head } = pull;
      const followsBase = ({ settings }: WatchedObject) =>
        (branchOf(settings.git) ?? pull.baseBranch) === pull.baseBranch;
      const isRelevant = [...context.watchedObjects.values()].some(followsBase);
      const { permissions = {}, base } = isRelevant ? await readDetails(pull, polled) : {};
      const rows: StoredRow[] = [];

      for (const [key, watched] of context.watchedObjects) {
        const { object, ledger } = watched;
        const impact: Impact =
          base && followsBase(watched)
            ? await impactFor(key, watched, pull, base, permissions.replan?.id)
            : { type: 'none' };
        // A preview is made again when one of these changes. The last apply counts because it changes the state.
        const keyParts = [
          number,
          impact.type === 'plan' && impact.stamp.fingerprint,
          permissions.replan?.id,
          ledger.lastAttempt?.planId,
          planGuardrailsOf(object)?.key,
        ];
        const request = { pull: number, commit: head, key: sha256(keyParts.join()).slice(0, 24) };
        const work =
          impact.type === 'plan'
            ? { ...impact, request: { ...request, manifest: impact.manifest || undefined } }
            : undefined;
        context.setWanted(key, number, work);
        if (!work && previewOf(ledger, number))
          watched.ledger = await amend(context, object, (current) => withPreview(current, number, undefined));
        const row = rowFor(watched, impact, request);
        if (row) rows.push(row);
      }
      for (const key of impacts.keys()) if (!context.watchedObjects.has(key)) impacts.delete(key);
      if (isRelevant) await publisher.publish(pull, permissions, rows);
    },
  };
}
