import { useState } from 'preact/hooks';
import { keyOf } from '../../src/model/objects.ts';
import type { Plan, RolloutItem } from '../../src/server/api/schemas.ts';
import { Badge } from '../components/badges.tsx';
import { ObjectLink } from '../components/object-link.tsx';
import { WhenLoaded } from '../components/states.tsx';
import { Approvals, Notices, Verdicts } from '../components/verdicts.tsx';
import { useFleetItem } from '../lib/fleet.ts';
import { pathOf } from '../lib/router.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { Change } from '../plan/change.tsx';
import { RawText } from '../plan/raw-text.tsx';
import { PlanPage } from '../plan/value.tsx';
import { certaintyWords, ItemCounts, progressLooks } from './progress.tsx';

const shownChanges = 50;

/** Its page in the console, which is also the stem of its path in the API. */
const placeOf = (item: RolloutItem) => `${pathOf(item)}/${item.run ? `runs/${item.run}` : 'preview'}`;

function StepPlan({ item }: { item: RolloutItem }) {
  const path = item.run ? `${placeOf(item)}/plan` : placeOf(item);
  function content(plan: Plan) {
    if (plan.id !== item.planId) return <p class="muted">This plan has been replaced.</p>;
    if (!plan.changes?.length) return <RawText path={path} plan={plan} />;
    return (
      <>
        {plan.reports && <pre class="panel text">{plan.reports}</pre>}
        <ul class="stack tight" aria-label={`Changes of ${keyOf(item)}`}>
          {plan.changes.slice(0, shownChanges).map((change, index) => (
            <li key={index}>
              <Change change={change} startOpen={index < 10} />
            </li>
          ))}
        </ul>
        {plan.changes.length > shownChanges && (
          <p>
            These are the first {shownChanges}. <a href={placeOf(item)}>Read all {plan.changes.length} changes</a>
          </p>
        )}
      </>
    );
  }
  return (
    <PlanPage.Provider value={placeOf(item)}>
      <WhenLoaded loaded={useLoaded<Plan>(path, item.planId)}>{content}</WhenLoaded>
    </PlanPage.Provider>
  );
}

export function Step({ item, number, startOpen }: { item: RolloutItem; number: number; startOpen: boolean }) {
  const [open, setOpen] = useState(startOpen);
  const { progress, certainty, reason, obstacle, holds, guardrails, approvals, run, planId, counts } = item;
  return (
    <section class="card stack" aria-label={`Step ${number}: ${keyOf(item)}`}>
      <div class="line">
        <h2>
          {number}. <ObjectLink object={item} />
        </h2>
        <Badge look={progressLooks[progress]} />
        <span class={`badge is-${certainty === 'exact' ? 'plain' : 'preview'}`}>
          {run ? 'Plan' : 'Preview'}, {certaintyWords[certainty]}
        </span>
        {useFleetItem(item)?.unwatched && <span class="badge is-missing">Not watched</span>}
        <ItemCounts item={item} />
        {counts && planId && <a href={placeOf(item)}>Open {run ? planId : 'the preview'}</a>}
      </div>
      {reason && <p class="muted">{reason}</p>}
      {obstacle && (
        <p>
          <strong>The rollout stops here.</strong> {obstacle}
        </p>
      )}
      <Verdicts verdicts={guardrails} />
      <Notices holds={holds} />
      {approvals.required > 1 && <Approvals approvals={approvals} />}
      {counts && (
        <details class="stack" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
          <summary>Changes</summary>
          {open && <StepPlan key={planId} item={item} />}
        </details>
      )}
    </section>
  );
}
