import { useState } from 'preact/hooks';
import { unusualSteps } from '../../src/plan/describe.ts';
import type { Plan } from '../../src/server/api/schemas.ts';
import { ActionBadge, Counts } from '../components/badges.tsx';
import { Confirm } from '../components/confirm.tsx';
import { counted, number } from '../lib/format.ts';
import { ChangeWarning } from './change.tsx';

const listed = 10;

function Losses({ plan: { counts, changes = [] } }: { plan: Plan }) {
  const total = (counts.delete ?? 0) + (counts.replace ?? 0);
  if (!total) return <p>It destroys nothing{counts.invoke ? ' by itself' : ''}.</p>;
  const some = ['delete', 'replace']
    .flatMap((each) => changes.filter(({ action }) => action === each))
    .slice(0, listed);
  return (
    <div class="losses stack tight">
      <strong>It destroys or replaces {counted(total, 'resource')}.</strong>
      <ul class="stack tight">
        {some.map((change, index) => (
          <li key={index} class="line">
            <ActionBadge action={change.action} deposed={change.deposed} /> <code>{change.address}</code>{' '}
            <span class="muted">{change.deposed ? `deposed object ${change.deposed}` : unusualSteps(change)}</span>
            <ChangeWarning change={change} />
          </li>
        ))}
      </ul>
      {some.length > 0 && total > some.length && <p>And {number(total - some.length)} more.</p>}
    </div>
  );
}

export function Approve({ plan, name, onApprove }: { plan: Plan; name: string; onApprove(): void }) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" class="button primary" onClick={() => setAsking(true)}>
        Approve…
      </button>
      {asking && (
        <Confirm
          title={`Approve this plan for ${name}?`}
          action="Approve this plan"
          dangerous={Boolean(plan.counts.delete || plan.counts.replace)}
          onConfirm={onApprove}
          onClose={() => setAsking(false)}
        >
          <p>
            <code class="plan-id">{plan.id}</code>
            <br />
            <Counts counts={plan.counts} />
          </p>
          <Losses plan={plan} />
          {!!plan.counts.invoke && (
            <p>It invokes {counted(plan.counts.invoke, 'action')}, whose effect a plan does not show.</p>
          )}
          <p class="muted">The approval holds for this ID only. If the plan has changed, it is refused.</p>
        </Confirm>
      )}
    </>
  );
}
