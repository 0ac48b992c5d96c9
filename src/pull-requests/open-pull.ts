// Keeps one open pull request's previews, comment and statuses current.

import { planGuardrailsOf } from '../model/guardrails.ts';
import { previewOf, withPreview } from '../model/records/ledger.ts';
import type { PreviewRequest } from '../model/records/previews.ts';
import { isPreviewed } from '../plan/previews.ts';
import { amend } from '../reconcile/act.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { type Effect, effectOn } from './affected.ts';
import { type Permissions, permissionsOf } from './commands.ts';
import { ownComment, type Row, shownMark } from './comment/comment.ts';
import { createPublisher, type Shown } from './comment/publish.ts';
import { keptMs } from './commits.ts';
import type { Member, RepositoryContext } from './context.ts';
import { type Pull, RateLimited } from './forges/forge.ts';
import { branchOf } from './settings/target.ts';

/** After a fetch has failed. */
const retryMs = 30_000;

export function followPull(context: RepositoryContext) {
  const { forge } = context;
  const publisher = createPublisher(context);
  const effects = new Map<string, { version: string; expires: number; effect: Effect }>();
  let seen: { version: string; reads: number; permissions: Permissions; base?: string } | undefined;

  /** A listing tells time to the second, so a version is read once more: a comment may have come within that second. */
  async function read(pull: Pull, polled: boolean) {
    const version = pull.head + pull.baseBranch + pull.version;
    const reads = seen?.version === version ? seen.reads : 0;
    if (seen && reads >= (polled ? 2 : 1)) return seen;
    const comments = await forge.comments(pull.number);
    publisher.found(ownComment(comments, context.commentId));
    const permissions = await permissionsOf(pull, comments, context.mayWrite);
    seen = {
      version,
      reads: reads + 1,
      permissions,
      base: permissions.untrusted ? undefined : await forge.mergeBase(pull),
    };
    return seen;
  }

  async function effectFor(key: string, member: Member, pull: Pull, base: string, asked?: number): Promise<Effect> {
    const version = [member.version, base, pull.head, asked].join();
    const known = effects.get(key);
    if (known?.version === version && Date.now() < known.expires) return known.effect;
    let effect: Effect;
    let expires = Number.POSITIVE_INFINITY;
    try {
      effect = await effectOn(context, member.object, await context.compare(member.target, pull, base));
      // Its files must still be stored whenever it has to be planned again.
      if (effect.type === 'plan') expires = Date.now() + keptMs / 2;
    } catch (error) {
      if (error instanceof RateLimited || !(error instanceof UserError)) throw error;
      effect = { type: 'error', message: messageOf(error) };
      expires = Date.now() + retryMs;
    }
    effects.set(key, { version, expires, effect });
    return effect;
  }

  function rowFor({ object, ledger }: Member, effect: Effect, request?: PreviewRequest): Shown | undefined {
    if (effect.type === 'none') return undefined;
    const { namespace, name, uid } = object;
    const row = (state: Row['state'], rest: Partial<Shown> = {}): Shown => ({
      object: { namespace, name },
      state,
      ignored: effect.type === 'plan' ? effect.ignored : [],
      ...rest,
    });
    if (effect.type === 'error') return row('error', { text: effect.message });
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
    /** For a pull request that a webhook has named. */
    forget(): void {
      if (seen) seen.reads = 0;
    },

    async sync(pull: Pull, polled: boolean): Promise<void> {
      const { number, head } = pull;
      const concerns = ({ target }: Member) => (branchOf(target.git) ?? pull.baseBranch) === pull.baseBranch;
      const concerned = [...context.members.values()].some(concerns);
      const { permissions = {}, base } = concerned ? await read(pull, polled) : {};
      const rows: Shown[] = [];

      for (const [key, member] of context.members) {
        const { object, ledger } = member;
        const effect: Effect =
          base && concerns(member)
            ? await effectFor(key, member, pull, base, permissions.replan?.id)
            : { type: 'none' };
        // An apply changes the state that the plan was made against.
        const parts = [
          number,
          effect.type === 'plan' && effect.stamp.fingerprint,
          permissions.replan?.id,
          ledger.lastAttempt?.planId,
          planGuardrailsOf(object)?.key,
        ];
        const request = { pull: number, commit: head, key: sha256(parts.join()).slice(0, 24) };
        const work = effect.type === 'plan' && {
          ...effect,
          request: { ...request, manifest: effect.manifest || undefined },
        };
        context.want(key, number, work || undefined);
        if (!work && previewOf(ledger, number))
          member.ledger = await amend(context, object, (now) => withPreview(now, number, undefined));
        const row = rowFor(member, effect, request);
        if (row) rows.push(row);
      }
      for (const key of effects.keys()) if (!context.members.has(key)) effects.delete(key);
      if (concerned) await publisher.publish(pull, permissions, rows);
    },
  };
}
