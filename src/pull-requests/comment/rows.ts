// An object's row in the comment, if the pull request affects it.
import type { Preview } from '../../model/records/previews.ts';
import type { RepositoryContext, WatchedObject } from '../context.ts';
import type { Impact } from '../impact/affected.ts';
import { type Row, shownMark } from './comment.ts';
import type { StoredRow } from './publish.ts';

export function rowFor(
  context: RepositoryContext,
  { object }: WatchedObject,
  impact: Impact,
  preview: Preview | undefined,
): StoredRow | undefined {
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

/** The row of an object that is left out, or that does not trust the pull request. */
export function unplannedRow({ object: { namespace, name }, leftOut }: WatchedObject, impact: Impact): Row | undefined {
  if (impact.type === 'none') return undefined;
  return { object: { namespace, name }, state: leftOut ? 'left-out' : 'untrusted', text: leftOut, ignored: [] };
}
