// A dependency is judged from its own facts, not from its status, which may not yet reflect the very commit that has
// brought its dependant here.

import type { Terraform } from '../../model/objects.ts';
import { decide } from '../../plan/decide.ts';
import { currentPreview, markOf, previewStatus } from '../../plan/downstream/preview.ts';
import { hasLapsed, withoutOutdatedStep } from '../../plan/downstream/rollout.ts';
import type { Facts } from '../../plan/facts.ts';
import { withResult } from '../../plan/ledger/record.ts';
import { withoutPreviews } from '../../plan/previews.ts';
import { type Situation, situationOf } from '../../plan/situation.ts';
import { classify } from '../../plan/status/classify.ts';
import { statusOf } from '../../plan/status/status.ts';
import { observeOutputs } from '../outputs.ts';
import type { Home } from '../ports.ts';
import { type Dependencies, type DependencyView, joinLapsed } from './dependencies.ts';
import { type Changing, changeBy, upstreamOf } from './upstream.ts';

/** Equal for two views that mean the same to a dependant. Which cycle it is in does not count. */
export const signatureOf = ({ cycle, upstream, ...rest }: DependencyView): string =>
  JSON.stringify([rest, Boolean(cycle), upstream?.key]);

/** The view of an object whose facts need not be gathered, or cannot be. */
export function plainView(object: Terraform, { cycle }: Dependencies): DependencyView | undefined {
  if (cycle) return { standing: 'failed', busy: false, cycle };
  if (object.elsewhere?.failed) return { standing: 'failed', busy: false };
  if (object.elsewhere?.ready) return { standing: 'ready', busy: false };
  if (!object.elsewhere && !object.deletion) return undefined;
  return { standing: 'waiting', busy: false, mark: object.elsewhere?.mark, upstream: upstreamOf({ object }, []) };
}

export async function viewOf(home: Home, observed: Facts, dependencies: Dependencies): Promise<DependencyView> {
  const now = Date.now();
  const before = withoutPreviews(observed);
  const { object } = before;
  const action = decide(before, now);
  const waitsForFetch = Boolean(before.refreshing) || before.inputs.state === 'fetching';
  const busy = home.objects.manages(object) ? action.type !== 'wait' || action.busy : waitsForFetch;
  const after = withResult(before);
  // The outputs of a result that is not recorded yet have not been written either.
  const outputs = after === before ? before.outputs : (await observeOutputs(home, object, after.ledger)).fact;
  const facts = { ...after, outputs };
  const status = statusOf(facts, now);
  // Suspension does not count.
  const standing = classify({ spec: {}, status });
  const situation = situationOf(facts);
  const destroys = 'stamp' in situation && situation.stamp.destroy;
  const { rollout } = withoutOutdatedStep(facts.ledger, facts.dependencies.lapsed, now);
  return {
    standing,
    busy,
    awaitsDestroy: (destroys && situation.type === 'pending') || dependencies.behindDestroy,
    destroyed: destroys && situation.type === 'settled',
    unsettled: busy && (standing === 'working' || status.preview?.state === 'planning'),
    lapsed: joinLapsed(dependencies.fact.lapsed, hasLapsed(rollout) ? [rollout.id] : []),
    mark: markOf(status),
    upstream: standing === 'ready' ? undefined : upstreamOf(changeOf(facts, situation), [dependencies.upstream]),
  };
}

/** Nothing, if the outputs on record will stay as they are. */
function changeOf(facts: Facts, situation: Situation): Changing | undefined {
  const { object, ledger } = facts;
  const preview = previewStatus(facts);
  if (situation.type === 'settled' || preview?.state === 'unaffected') return undefined;
  if (situation.type !== 'pending') {
    const isMade = preview?.state === 'exact' || preview?.state === 'partial';
    return changeBy(object, ledger, isMade ? currentPreview(facts) : undefined);
  }
  const { plan } = situation.run;
  return changeBy(object, ledger, plan.outputs || ledger.outputs || plan.state.empty ? plan : undefined);
}
